/** A Worker is slow to start, so every topic runs against this one. */

import { testReports } from './audit-and-metrics.ts'
import { testClaims } from './claims.ts'
import { testOutage } from './outage.ts'
import { testReceipts } from './receipts.ts'
import { useStage } from './stage.ts'
import { testStatus } from './status.ts'
import { testTokens } from './tokens.ts'

const stage = useStage()

testTokens(stage)
testStatus(stage)
testClaims(stage)
testReceipts(stage)
testReports(stage)
testOutage(stage)
