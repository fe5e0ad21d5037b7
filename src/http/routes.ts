/** The routes that the OpenAPI description leaves out, in the words of the reference. */
export const OTHER_ROUTES = {
  'POST /webhook':
    "Takes GitHub's webhooks, of up to 25 MB. It answers 202 with a `status` of `stored` or `ignored`, 401 for a bad signature, 400 for a malformed payload and 413 for a larger one.",
  'GET /health':
    'Needs no token, and answers `{ ok, settings, migrations, cron, problems }`. `settings` says which secrets are set. It is a 503 if a required setting is missing or invalid, the migrations are not applied, the scheduled jobs have not finished for 30 minutes, or GitHub has failed the App for four of their runs in a row.',
  'GET /api/openapi.json': 'The OpenAPI description of the API. It needs no token.',
  'POST /mcp':
    "The MCP server. It takes the API's tokens and bodies of up to 64 KiB, keeps no session, and refuses pages of another origin.",
  'GET /': 'The inbox.',
  'GET /digest': 'The digest.',
  'GET /repos': 'The list of repositories.',
  'GET /repos/:owner': "One account's repositories.",
  'GET /repos/:owner/:repo': "A repository's page.",
  'GET /repos/:owner/:repo/pulls/:number': "A pull request's page.",
  'POST /repos/:owner/:repo/pulls/:number': 'Takes a press of one of its buttons.',
  'GET /repos/:owner/:repo/bases/:name': "A base branch's page.",
  'POST /repos/:owner/:repo/bases/:name': 'Takes a press of one of its buttons.',
  'GET /auth/login': 'Starts sign-in with GitHub.',
  'GET /auth/callback': "The App's callback URL, which ends sign-in.",
  'POST /auth/logout': 'Signs out, and revokes the token.',
  'GET /setup': 'The form that creates the App. It is open only while `GITHUB_APP_ID` is not set.',
  'POST /setup': 'Takes that form, and leads on to GitHub.',
  'GET /setup/done': "Shows the new App's secrets, once.",
}
