import { HTTPException } from 'hono/http-exception'
import type { ContentfulStatusCode } from 'hono/utils/http-status'
import type { Env } from '../env.ts'
import type { Services } from '../services/services.ts'

export interface AppEnv {
  Bindings: Env
  Variables: { services: Services }
}

/** Ends the request with a JSON error. */
export function refuse(status: ContentfulStatusCode, message: string): never {
  throw new HTTPException(status, { message })
}
