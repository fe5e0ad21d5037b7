import type { manifestOf, Permission, Registration } from '../../github/setup/manifest.ts'
import { Facts, Notice } from '../pages/views/shared/parts.tsx'

const FILE = 'clearhead-secrets.json'

function Step({ n, title }: { n: number; title: string }) {
  return (
    <header>
      <p class="muted">Setup, step {n} of 3</p>
      <h1>{title}</h1>
    </header>
  )
}

export interface Choices {
  name: string
  organization: string
  workflows: boolean
  reruns: boolean
}

export function Choose({ choices, problem }: { choices: Choices; problem?: string }) {
  return (
    <div class="alone">
      <Step n={1} title="Give this Worker a GitHub App" />
      <p>The App is yours, and works only on repositories of the account that owns it.</p>
      {problem && <Notice look={['bad', 'cross']}>{problem}</Notice>}
      <form method="post" action="/setup">
        <label>
          Organization
          <input name="organization" value={choices.organization} autocomplete="off" />
          <span class="muted small">
            Its login on GitHub. Leave it empty to use your own account.
          </span>
        </label>
        <label>
          The App's name
          <input name="name" value={choices.name} required maxlength={34} />
          <span class="muted small">It signs the comments, and must be unique on GitHub.</span>
        </label>
        <label class="choice">
          <input type="checkbox" name="workflows" checked={choices.workflows} />
          <span>
            Let it merge changes to workflows
            <br />
            <span class="muted small">
              Without this, GitHub may leave those merges to a person. With it, the App's key can
              rewrite your CI, and so reach your Actions secrets.
            </span>
          </span>
        </label>
        <label class="choice">
          <input type="checkbox" name="reruns" checked={choices.reruns} />
          <span>
            Let it run flaky jobs again
            <br />
            <span class="muted small">
              The policy's ci.retry needs this. With it, the App's key can also start, cancel and
              delete workflow runs.
            </span>
          </span>
        </label>
        <button type="submit" class="primary">
          Continue
        </button>
      </form>
      <p class="muted small">
        Already created the App? Do not create another. Run{' '}
        <code>npx wrangler secret bulk {FILE}</code> with the file that you saved, and this page
        gives way to the inbox.
      </p>
    </div>
  )
}

export function AwaitingSecrets({ app }: { app: string }) {
  return (
    <div class="alone">
      <Step n={3} title={`${app} is registered, and the Worker needs its secrets`} />
      <p>Run this in your copy of Clearhead, with the file that you saved.</p>
      <pre class="card">npx wrangler secret bulk ~/Downloads/{FILE}</pre>
      <a class="button primary" href="/">
        I have set them
      </a>
      <p class="muted small">
        If you lost the file, delete {app} in GitHub's settings and{' '}
        <a href="/setup?again=1">create another App</a>.
      </p>
    </div>
  )
}

interface ConfirmProps {
  action: string
  manifest: ReturnType<typeof manifestOf>
  permissions: Permission[]
}

export function Confirm({ action, manifest, permissions }: ConfirmProps) {
  return (
    <div class="alone">
      <Step n={2} title={`What ${manifest.name} may do`} />
      <Facts
        facts={[
          ...permissions.map(({ title, level, why }): [string, string] => [
            `${title}: ${level}`,
            why,
          ]),
          ['Webhook', <code>{manifest.hook_attributes.url}</code>],
          ['Events', manifest.default_events.map((event) => <code class="chip">{event}</code>)],
        ]}
      />
      <form method="post" action={action}>
        <input type="hidden" name="manifest" value={JSON.stringify(manifest)} />
        <button type="submit" class="primary">
          Create the App on GitHub
        </button>
      </form>
    </div>
  )
}

export function HandOver({ app, secrets }: { app: Registration; secrets: string }) {
  return (
    <div class="alone">
      <Step n={3} title={`${app.slug} is registered`} />
      <Notice look={['warn', 'alert']}>
        These secrets are shown once. Clearhead has stored none of them.
      </Notice>
      {app.webhook_secret === null && (
        <Notice look={['warn', 'alert']}>
          GitHub made no webhook secret. Enter <code>GITHUB_WEBHOOK_SECRET</code> from below in the
          App's settings.
        </Notice>
      )}
      <section>
        <h2>1. Save the secrets</h2>
        <textarea readonly rows={8} wrap="off" aria-label="Secrets">
          {secrets}
        </textarea>
        <a
          class="button primary"
          download={FILE}
          href={`data:application/json,${encodeURIComponent(secrets)}`}
        >
          Download {FILE}
        </a>
      </section>
      <section>
        <h2>2. Give them to the Worker</h2>
        <pre class="card">npx wrangler secret bulk ~/Downloads/{FILE}</pre>
        <p class="muted small">
          Run it in your copy of Clearhead. Keep <code>API_TOKEN</code> for the command line and
          your agents, then delete the file.
        </p>
      </section>
      <section>
        <h2>3. Install the App</h2>
        <p class="muted small">
          It starts in observe mode, and writes nothing until a repository's policy says so.
        </p>
        <a
          class="button"
          href={`${app.html_url}/installations/new`}
          target="_blank"
          rel="noreferrer"
        >
          Choose repositories on GitHub
        </a>
      </section>
    </div>
  )
}
