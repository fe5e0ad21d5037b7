CREATE TABLE `bases` (
	`repo_id` integer NOT NULL,
	`name` text NOT NULL,
	PRIMARY KEY(`repo_id`, `name`)
);
--> statement-breakpoint
CREATE TABLE `freezes` (
	`repo_id` integer NOT NULL,
	`key` text NOT NULL,
	`base` text NOT NULL,
	`via` text NOT NULL,
	`by` text NOT NULL,
	`by_id` integer,
	`reason` text NOT NULL,
	`at` integer NOT NULL,
	`expires_at` integer,
	PRIMARY KEY(`repo_id`, `key`)
);
