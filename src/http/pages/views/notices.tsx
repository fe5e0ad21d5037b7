interface WelcomeProps {
  on: boolean
  to: string
  posted: boolean
  /** The person has just signed out, and GitHub did not revoke their token. */
  unrevoked: boolean
}

export function Welcome({ on, to, posted, unrevoked }: WelcomeProps) {
  return (
    <div class="alone">
      <h1>See why a pull request can merge, or cannot</h1>
      {posted && (
        <p>
          <strong>You are not signed in, so nothing was done.</strong> To keep what you typed, sign
          in from another tab, then reload this one.
        </p>
      )}
      {unrevoked && (
        <p>
          <strong>You are signed out of Clearhead.</strong> GitHub did not confirm that it revoked
          the token of that session. You can revoke it in GitHub's settings, under Applications.
        </p>
      )}
      {on ? (
        <>
          <p class="muted">You will see only the repositories that you can read on GitHub.</p>
          <p>
            <a class="button primary" href={`/auth/login?${new URLSearchParams({ to })}`}>
              Sign in with GitHub
            </a>
          </p>
        </>
      ) : (
        <p class="muted">
          Sign-in is off. To open these pages, set <code>GITHUB_CLIENT_ID</code> and{' '}
          <code>GITHUB_CLIENT_SECRET</code> on the Worker.
        </p>
      )}
    </div>
  )
}

/** `retry` is the address to load again, if the failure may pass. */
export function Failure({
  title,
  message,
  retry,
}: {
  title: string
  message: string
  retry?: string
}) {
  return (
    <div class="alone">
      <h1>{title}</h1>
      <p>{message}</p>
      {retry && (
        <a class="button primary" href={retry}>
          Try again
        </a>
      )}
      <p>
        <a href="/">Back to the start</a>
      </p>
    </div>
  )
}
