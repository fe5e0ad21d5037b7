/** `world.faults` covers only GitHub's API proper. This also covers sign-in and App registration. */
export function useOutage(worldOf) {
  let next = null
  const api = (request) => {
    if (!next?.test(request.url)) return worldOf().fetch(request)
    next = null
    return Response.json({ message: 'Bad Gateway' }, { status: 502 })
  }
  return {
    hosts: { 'api.github.com': api },
    /** The next request to a matching address gets a 502. */
    failOnce(pattern) {
      next = pattern
    },
  }
}
