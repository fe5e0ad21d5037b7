/** Any of these may be missing. A missing secret closes what it guards. */
export interface Settings {
  GITHUB_APP_ID?: string
  GITHUB_PRIVATE_KEY?: string
  GITHUB_WEBHOOK_SECRET?: string
  GITHUB_API_URL?: string
  API_TOKEN?: string
  GITHUB_CLIENT_ID?: string
  GITHUB_CLIENT_SECRET?: string
  REVIEW_REQUEST_TOKEN?: string
  MODEL_URL?: string
  MODEL_NAME?: string
  MODEL_API_KEY?: string
  /** A JSON object whose fields are added to each request to the model. */
  MODEL_OPTIONS?: string | object
  NOTIFY_URL?: string
  NOTIFY_FORMAT?: string
  NOTIFY_SECRET?: string
  /** When the daily digest is sent, as `HH:MM` in UTC. */
  NOTIFY_DIGEST_AT?: string
  /** Where the pages are served. Without it, links use the address that webhooks arrive at. */
  PUBLIC_URL?: string
}

export interface Env extends Settings {
  DB: D1Database
  PULLS: DurableObjectNamespace
}
