export { teamsOf } from './trust/accounts.ts'
