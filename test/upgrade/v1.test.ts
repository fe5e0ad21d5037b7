/** Today's code carries on from what the first release stored. */
import { beforeAll, describe, expect, test } from 'vitest'
import { testChainsCarryOn, testPullsCarryOn } from './carrying-on.ts'
import { expectMerged, SEVERAL_WAITS } from './expectations.ts'
import { testOldData } from './old-data.ts'
import { useUpgraded } from './upgraded.ts'

const upgraded = useUpgraded('v1')

describe.concurrent('before any new pass', () => testOldData(upgraded))

describe('once the alarms run', SEVERAL_WAITS, () => {
  beforeAll(upgraded.startAlarms)

  describe.concurrent('pull requests', () => {
    testPullsCarryOn(upgraded)

    // Six comments of 13,107 findings each left the first release unable to store a decision.
    test("a pull request that an outsider's huge comments broke recovers and merges", async () => {
      const pull = upgraded.pullOf('flooded')
      await pull.approve('rita')
      expect(await pull.refresh()).toMatchObject({ problem: null })
      await expectMerged(pull)
    })
  })

  testChainsCarryOn(upgraded)
})
