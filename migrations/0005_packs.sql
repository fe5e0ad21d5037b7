CREATE TABLE `packs` (
	`id` integer PRIMARY KEY NOT NULL,
	`base` integer,
	`run` integer NOT NULL,
	`kept` integer NOT NULL,
	`size` integer NOT NULL,
	`summary` text,
	`body` blob NOT NULL,
	`inputs` blob NOT NULL
);
--> statement-breakpoint
ALTER TABLE `pulls` ADD `pack` integer;--> statement-breakpoint
ALTER TABLE `receipts` ADD `pack` integer;