CREATE TABLE `flakes` (
	`repo_id` integer NOT NULL,
	`sha` text NOT NULL,
	`name` text NOT NULL,
	`number` integer,
	`actions` integer NOT NULL,
	`at` integer NOT NULL,
	PRIMARY KEY(`repo_id`, `sha`, `name`)
);
--> statement-breakpoint
CREATE INDEX `flakes_at` ON `flakes` (`repo_id`,`at`);