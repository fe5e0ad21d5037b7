import type { components } from '@octokit/openapi-types'

/** The published ids may be `bigint`, but Clearhead reads answers with `JSON.parse`, which gives none. */
type Parsed<T> = T extends bigint ? never : T extends object ? { [K in keyof T]: Parsed<T[K]> } : T

/** The type that GitHub publishes for an object of its REST API, such as `Schema<'pull-request'>`. */
export type Schema<Name extends keyof components['schemas']> = Parsed<components['schemas'][Name]>
