/** The webhook events that Clearhead handles. GitHub also sends two installation events unasked. */
export const WEBHOOK_EVENTS = [
  'pull_request',
  'pull_request_review',
  'pull_request_review_comment',
  'pull_request_review_thread',
  'issue_comment',
  'check_run',
  'check_suite',
  'status',
  'merge_group',
  'push',
  'repository',
]
