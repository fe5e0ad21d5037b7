CREATE TABLE `work` (
	`repo_id` integer NOT NULL,
	`key` text NOT NULL,
	`number` integer NOT NULL,
	PRIMARY KEY(`repo_id`, `key`, `number`)
) WITHOUT ROWID;
--> statement-breakpoint
ALTER TABLE `pulls` ADD `outsider` integer;--> statement-breakpoint
ALTER TABLE `pulls` ADD `left_behind` text;--> statement-breakpoint
INSERT OR IGNORE INTO `work`
SELECT `repo_id`, `head_sha`, `number` FROM `pulls` WHERE `state` != 'merged' AND `head_sha` != '';--> statement-breakpoint
INSERT OR IGNORE INTO `work`
SELECT `repo_id`, `fact` ->> 'sha', `number` FROM `pulls` CROSS JOIN `facts` USING (`repo_id`, `number`)
WHERE `state` != 'merged' AND `key` >= 'head:' AND `key` < 'head;';
