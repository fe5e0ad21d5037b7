export function Welcome({ on, to, posted }: { on: boolean; to: string; posted: boolean }) {
  return (
    <div class="alone">
      <h1>See why a pull request can merge, or cannot</h1>
      {posted && (
        <p>
          <strong>You are not signed in, so nothing was done.</strong>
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

export function Failure({ title, message }: { title: string; message: string }) {
  return (
    <div class="alone">
      <h1>{title}</h1>
      <p>{message}</p>
      <p>
        <a href="/">Back to the start</a>
      </p>
    </div>
  )
}
