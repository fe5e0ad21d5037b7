/** What holds for every route. It opens the OpenAPI description and the reference. */
export const OVERVIEW = `The API lets a script read Clearhead's decisions and records. Times are ISO 8601. No token carries an
owner's authority, so no route gives a command such as \`hold\`, \`release\` or \`override\`.

## Tokens

Send \`Authorization: Bearer TOKEN\`, with one of two kinds of token.

- The Worker's \`API_TOKEN\` secret gives write access to every repository.
- A GitHub token gives access to the repositories whose pull requests it can read. Clearhead never stores
  it, and checks it with GitHub on every request. That uses one request from the token's rate limit, or two
  for a private repository.

A route that lists the error 403 needs write access. For a fine-grained token, GitHub reports the access of the
token's account, so a read-only one can still make claims and freezes if its account has write access. Expect a
workflow's \`GITHUB_TOKEN\` to get read access only.

Callers who can only read a public repository share 30 calls an hour, in each installation, that make the App ask
GitHub. These are a refresh, the doctor, the audit and the repository's page. Beyond that, a refresh gives the stored
status, and the others answer 429.

## Paging

A list takes \`after\` and \`limit\`. Follow the \`Link: <…>; rel="next"\` header until a response has none, because a
short page is not always the last.

## Errors

Every error is \`{ "error": "…" }\`, and names the cause. A body may have at most 256 KiB.`
