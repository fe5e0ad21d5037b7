/** Browsers and API clients meet what the first release left behind. */
import { expect, test } from 'vitest'
import { Client } from '../http/pages/client.ts'
import { useUpgraded } from './upgraded.ts'

/** The first release made this cookie with the simulated App's secret. It expires in the year 2100. */
const V1_COOKIE =
  'clearhead-session=nNYruIn48VYaeYiweHJz1Xg4DyNFwF21i-k-kYy9rIDkwscXKHUqb3vF3vWxRaU7RGMphVAMyPT8bNSNwaCa_vxnSfO8yl6YnCUrUQulTKboSU0zOxZS2V_rW86-XGEHEDk'

const { world, worker, repoOf } = useUpgraded('v1')

test('a session cookie from the first release asks for a new sign-in, which works', async () => {
  const client = new Client({ world, worker })
  client.cookies.set(...V1_COOKIE.split('='))
  const home = await client.request('/')
  expect(home).toMatchObject({ status: 200, text: expect.stringContaining('Sign in') })
  const page = await client.request(`/repos/${repoOf('merged').fullName}`)
  expect(page).toMatchObject({ status: 401, text: expect.stringContaining('Sign in') })

  client.cookies.set(...V1_COOKIE.split('='))
  await client.signIn('owen')
  expect((await client.request('/')).text).toContain('Sign out')
})

test('the audit gives a code and an actor to the gates of an old receipt', async () => {
  const response = await worker.api(`/api/repos/${repoOf('merged').fullName}/audit`)
  const gates = (await response.json()).merges.flatMap(({ failing }) => failing)
  expect(gates).not.toEqual([])
  for (const gate of gates) {
    expect(gate).toMatchObject({ code: expect.any(String), actor: expect.any(String) })
  }
})
