import { createClearhead, listen } from '../harness/clearhead.ts'

/** The Worker and a simulated GitHub, both on loopback, where a browser can reach them. */
export async function stage(bindings = {}) {
  const github = await listen({ fetch: (request) => world.fetch(request) })
  const { world, worker } = createClearhead({
    bindings: { GITHUB_API_URL: github.url, ...bindings },
  })
  await worker.start()
  return { world, worker, github, stop: () => Promise.all([worker.stop(), github.close()]) }
}

export async function signIn(page, url, login) {
  await page.goto(url)
  await page.getByRole('link', { name: 'Sign in with GitHub' }).click()
  await page.getByRole('link', { name: login, exact: true }).click()
  await page.getByRole('button', { name: 'Sign out' }).waitFor()
}
