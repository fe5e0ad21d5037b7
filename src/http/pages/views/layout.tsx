import type { PropsWithChildren } from 'hono/jsx'
import { excerpt } from '../../../text/quote.ts'
import { STYLE_PATH } from '../style/index.ts'

const LOGO = `data:image/svg+xml,${encodeURIComponent(
  '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><rect width="24" height="24" rx="6" fill="#2458c6"/><g fill="none" stroke="#fff" stroke-width="2" stroke-linecap="round"><circle cx="12" cy="9.5" r="4"/><path d="M12 14v5.5"/></g></svg>',
)}`

export function Layout({
  title,
  login,
  children,
}: PropsWithChildren<{ title: string; login?: string }>) {
  return (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <meta name="robots" content="noindex" />
        <title>{`${excerpt(title, 100)} · Clearhead`}</title>
        <link rel="icon" href={LOGO} />
        <link rel="stylesheet" href={STYLE_PATH} />
      </head>
      <body>
        <a class="skip" href="#main">
          Skip to content
        </a>
        <header class="top">
          <nav class="wrap" aria-label="Site">
            <a class="brand" href="/">
              <img src={LOGO} alt="" width="22" height="22" />
              Clearhead
            </a>
            {login && (
              <form method="post" action="/auth/logout">
                <span class="muted">{login}</span>
                <button type="submit">Sign out</button>
              </form>
            )}
          </nav>
        </header>
        <main class="wrap" id="main">
          {children}
        </main>
      </body>
    </html>
  )
}
