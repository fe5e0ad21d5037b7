CREATE TABLE `blobs` (
	`repo_id` integer NOT NULL,
	`digest` text NOT NULL,
	`json` text NOT NULL,
	`used_at` integer,
	PRIMARY KEY(`repo_id`, `digest`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE INDEX `blobs_used` ON `blobs` (`used_at`);--> statement-breakpoint
CREATE TABLE `claims` (
	`repo_id` integer NOT NULL,
	`scope` text NOT NULL,
	`key` text NOT NULL,
	`holder` text NOT NULL,
	`expires_at` integer NOT NULL,
	PRIMARY KEY(`repo_id`, `scope`, `key`)
);
--> statement-breakpoint
CREATE TABLE `cursors` (
	`job` text PRIMARY KEY NOT NULL,
	`cursor` text NOT NULL
);
--> statement-breakpoint
CREATE TABLE `facts` (
	`repo_id` integer NOT NULL,
	`number` integer NOT NULL,
	`key` text NOT NULL,
	`fact` text NOT NULL,
	PRIMARY KEY(`repo_id`, `number`, `key`)
);
--> statement-breakpoint
CREATE TABLE `grants` (
	`id` integer PRIMARY KEY NOT NULL,
	`repo_id` integer NOT NULL,
	`key` text NOT NULL,
	`delegate_id` integer NOT NULL,
	`delegate` text NOT NULL,
	`grantor` text NOT NULL,
	`rounds` integer NOT NULL,
	`at` integer NOT NULL,
	`expires_at` integer NOT NULL
);
--> statement-breakpoint
CREATE UNIQUE INDEX `grants_key` ON `grants` (`repo_id`,`key`);--> statement-breakpoint
CREATE TABLE `judgements` (
	`repo_id` integer NOT NULL,
	`number` integer NOT NULL,
	`sha` text NOT NULL,
	`call` text NOT NULL,
	`by` text NOT NULL,
	`at` integer NOT NULL,
	`rules_merge` integer NOT NULL,
	`model_merge` integer,
	PRIMARY KEY(`repo_id`, `number`, `sha`)
);
--> statement-breakpoint
CREATE TABLE `lookups` (
	`repo_id` integer NOT NULL,
	`number` integer NOT NULL,
	`key` text NOT NULL,
	`value` text NOT NULL,
	`at` integer NOT NULL,
	PRIMARY KEY(`repo_id`, `number`, `key`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE TABLE `pulls` (
	`repo_id` integer NOT NULL,
	`number` integer NOT NULL,
	`head_sha` text NOT NULL,
	`state` text NOT NULL,
	`since` integer NOT NULL,
	`status` text,
	`basis` text,
	`updated_at` integer DEFAULT 0 NOT NULL,
	`looked_at` integer DEFAULT 0 NOT NULL,
	`due` integer DEFAULT false NOT NULL,
	`line` text,
	PRIMARY KEY(`repo_id`, `number`)
);
--> statement-breakpoint
CREATE INDEX `pulls_head` ON `pulls` (`repo_id`,`head_sha`);--> statement-breakpoint
CREATE INDEX `pulls_state` ON `pulls` (`state`,`repo_id`,`number`);--> statement-breakpoint
CREATE INDEX `pulls_due` ON `pulls` (`repo_id`) WHERE due = 1;--> statement-breakpoint
CREATE TABLE `receipts` (
	`repo_id` integer NOT NULL,
	`seq` integer NOT NULL,
	`kind` text NOT NULL,
	`number` integer NOT NULL,
	`at` integer NOT NULL,
	`key` text,
	`body` text,
	`digest` text NOT NULL,
	`hash` text,
	PRIMARY KEY(`repo_id`, `seq`)
) WITHOUT ROWID;
--> statement-breakpoint
CREATE UNIQUE INDEX `receipts_key` ON `receipts` (`repo_id`,`key`) WHERE key is not null;--> statement-breakpoint
CREATE INDEX `receipts_at` ON `receipts` (`repo_id`,`at`);--> statement-breakpoint
CREATE TABLE `repos` (
	`id` integer PRIMARY KEY NOT NULL,
	`installation_id` integer NOT NULL,
	`owner` text NOT NULL,
	`name` text NOT NULL,
	`slug` text NOT NULL,
	`active` integer DEFAULT true NOT NULL,
	`known_since` integer NOT NULL,
	`paused_until` integer DEFAULT 0 NOT NULL,
	`policy_digest` text,
	`policy_parent` text,
	`last_valid` text,
	`audited_at` integer
);
--> statement-breakpoint
CREATE INDEX `repos_slug` ON `repos` (`slug`);--> statement-breakpoint
CREATE INDEX `repos_installation` ON `repos` (`installation_id`);--> statement-breakpoint
CREATE TABLE `spends` (
	`repo_id` integer NOT NULL,
	`key` text NOT NULL,
	`grant_id` integer NOT NULL,
	PRIMARY KEY(`repo_id`, `key`)
);
--> statement-breakpoint
CREATE INDEX `spends_grant` ON `spends` (`grant_id`);