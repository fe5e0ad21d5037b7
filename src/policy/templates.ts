/** The starter policy files that a new user can choose from. */

const MODE = `# observe records decisions only. Move to check, then to merge, once you agree with them.
mode: observe
`

export const TEMPLATES = {
  solo: `# One person, with Codex as the reviewer.
# To sign off on your own pull request, use the buttons on its page in Clearhead. Your comments
# cannot do that, because an agent may be commenting under your login.
${MODE}
review:
  approvals: 0 # GitHub lets nobody approve their own pull request

bots:
  codex: { role: clears }

external_review:
  lines: 0 # so Codex must clear every pull request

merge:
  depends_on: true # "Depends-On: #12" in a description waits for #12
`,

  agents: `# Agents write the code, and review it under accounts of their own.
# Replace every acme- login with your own.
${MODE}
body:
  require_agent: true
  require_sections: [Self-Review]

agents: # authoring agent: the account it reviews under
  claude: acme-claude
  codex: acme-codex

review:
  reviewers: [acme-claude, acme-codex]

bots:
  codex: { role: clears }

authority:
  shared: [acme-owner] # logins that agents use too: their comments carry no authority

merge:
  depends_on: true # "Depends-On: #12" in a description waits for #12
`,

  team: `# People review each other. Anyone with write access is a reviewer.
${MODE}
review:
  approvals: 1

dependabot:
  auto: [patch]

merge:
  depends_on: true # "Depends-On: #12" in a description waits for #12
  rules: # other cleared pull requests get a green check, and are merged by hand
    - { name: asked for, labels: [automerge] }
    - { name: dependencies, authors: ['dependabot[bot]', 'renovate[bot]'] }
`,
} as const

export type TemplateName = keyof typeof TEMPLATES
