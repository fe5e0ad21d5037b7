/** Every setting of the Worker. `fromSetup` marks those that `/setup` hands out. */
export const SETTINGS = {
  GITHUB_APP_ID: {
    fromSetup: true,
    meaning: "The App's id. Required. `/setup` is open for as long as it is not set.",
  },
  GITHUB_PRIVATE_KEY: {
    fromSetup: true,
    meaning: "The App's PEM file, as GitHub hands it out, or with `\\n` escapes. Required.",
  },
  GITHUB_WEBHOOK_SECRET: {
    fromSetup: true,
    meaning: 'Proves that a webhook came from GitHub. Required.',
  },
  GITHUB_CLIENT_ID: { fromSetup: true, meaning: "The App's client id, for sign-in to the pages." },
  GITHUB_CLIENT_SECRET: {
    fromSetup: true,
    meaning:
      'The secret for sign-in. It also encrypts the cookie, so changing it signs everyone out.',
  },
  API_TOKEN: {
    fromSetup: true,
    meaning:
      "Gives access to every repository through the API. It carries no owner's authority. Without it, only GitHub tokens work.",
  },
  GITHUB_API_URL: {
    meaning:
      'Default: `https://api.github.com`. Use `https://HOST/api/v3` for GitHub Enterprise Server, and `https://api.NAME.ghe.com` for Enterprise Cloud with data residency. Set it before you open `/setup`.',
  },
  PUBLIC_URL: {
    meaning:
      'The address of the pages, to which checks and comments link. Default: the address that webhooks arrive at.',
  },
  REVIEW_REQUEST_TOKEN: {
    meaning:
      "A user's token, with which Clearhead asks bots for reviews and posts `fixer.comment`. The bots ignore requests from Apps.",
  },
  MODEL_URL: { meaning: 'An OpenAI-compatible base URL, for the second read.' },
  MODEL_NAME: { meaning: 'The name of the model for the second read.' },
  MODEL_API_KEY: { meaning: 'The API key for that model.' },
  MODEL_OPTIONS: {
    meaning:
      'A JSON object whose fields are added to each request to the model. It may not set `model`, `messages`, `stream` or `n`. If it is invalid, `/health` answers 503.',
  },
  NOTIFY_URL: {
    meaning:
      'Where notifications go. This one receiver hears of every repository, private ones included.',
  },
  NOTIFY_FORMAT: { meaning: '`json` (the default), `slack`, `discord` or `ntfy`.' },
  NOTIFY_SECRET: {
    meaning: 'Signs JSON notifications. It is `whsec_` followed by a key in base64.',
  },
  NOTIFY_DIGEST_AT: {
    meaning: 'When the daily digest is sent to `NOTIFY_URL`, in UTC, such as `07:00`.',
  },
} satisfies Record<string, { meaning: string; fromSetup?: true }>

/** Any of these may be missing. A missing secret closes what it guards. */
export type Settings = {
  // A variable in `wrangler.toml` may be an object already.
  [Name in keyof typeof SETTINGS]?: Name extends 'MODEL_OPTIONS' ? string | object : string
}

export interface Env extends Settings {
  DB: D1Database
  PULLS: DurableObjectNamespace
}
