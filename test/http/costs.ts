/** What an outsider must not be able to raise: the App's requests, and the number of objects. */
export const costsOf = (worker, repo) => ({
  requests: repo.requests.filter(({ by }) => by === repo.hub.app.bot.login).length,
  objects: worker.objects.size,
})
