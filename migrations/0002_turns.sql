ALTER TABLE `pulls` ADD `actor` text;--> statement-breakpoint
ALTER TABLE `pulls` ADD `actor_since` integer;--> statement-breakpoint
-- A status from the first release has no actor, so this guesses one as `upgradeStatus` does.
UPDATE `pulls` SET `actor_since` = `since`, `actor` = coalesce(`status` ->> 'actor', CASE
  WHEN `state` = 'escalated' THEN 'owner'
  WHEN `state` = 'cleared' THEN iif(`status` ->> '$.auto_merge.eligible', 'machine', 'owner')
  WHEN `state` = 'blocked' THEN 'author'
  WHEN EXISTS (
    SELECT 1 FROM json_each(`pulls`.`status`, '$.gates')
    WHERE `value` ->> 'status' = 'wait' AND `value` ->> 'id' IN ('approval', 'external-review')
  ) THEN 'reviewer'
  ELSE 'machine' END)
WHERE `state` IN ('escalated', 'blocked', 'waiting', 'cleared') AND `status` IS NOT NULL;
