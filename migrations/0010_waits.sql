CREATE TABLE `waits` (
	`repo_id` integer NOT NULL,
	`key` text NOT NULL,
	`number` integer NOT NULL,
	`since` integer NOT NULL,
	`excluded` text NOT NULL,
	PRIMARY KEY(`repo_id`, `key`, `number`)
) WITHOUT ROWID;
--> statement-breakpoint
ALTER TABLE `pulls` ADD `waits` text;--> statement-breakpoint
ALTER TABLE `repos` ADD `members` text;--> statement-breakpoint
UPDATE `pulls` SET `waits` = json_object(
	iif(coalesce(`actor`, iif(`state` = 'blocked', 'author', 'owner')) = 'author',
		'author:' || iif(`status` ->> 'author' LIKE '%[bot]', '@owners', lower(`status` ->> 'author')),
		'owner:@owners'),
	json('[]'))
WHERE `state` IN ('escalated', 'blocked', 'waiting', 'cleared') AND `status` IS NOT NULL
	AND coalesce(`actor`, iif(`state` IN ('escalated', 'blocked'), 'person', 'machine')) != 'machine';--> statement-breakpoint
INSERT INTO `waits` (`repo_id`, `key`, `number`, `since`, `excluded`)
SELECT `repo_id`, one.key, `number`, coalesce(`actor_since`, `since`), '[]'
FROM `pulls`, json_each(`pulls`.`waits`) AS one
WHERE `state` IN ('escalated', 'blocked', 'waiting', 'cleared');
