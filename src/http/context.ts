import type { Context } from 'hono'
import { HTTPException } from 'hono/http-exception'
import type { ContentfulStatusCode } from 'hono/utils/http-status'
import type { Env } from '../env.ts'
import type { Services } from '../services/services.ts'

export interface AppEnv {
  Bindings: Env
  Variables: {
    services: Services
    /** The person who is signed in. Only the pages set it, never the API. */
    viewer?: Viewer | null
  }
}

export type PageContext = Context<AppEnv>

export interface Viewer {
  id: number
  login: string
  token: string
}

/** Ends the request with a JSON error. */
export function refuse(status: ContentfulStatusCode, message: string): never {
  throw new HTTPException(status, { message })
}
