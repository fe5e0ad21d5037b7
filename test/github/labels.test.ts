import { expect, test } from 'vitest'
import { setUp } from './test-client.ts'

const FIELDS = `labels(first: 9) { nodes { id name } }
  timelineItems(first: 9, itemTypes: [LABELED_EVENT]) { nodes { ... on LabeledEvent { label { id name } } } }`

test('a renamed label keeps its id, and its old events show the new name', async () => {
  const { repo, read, received } = await setUp()
  await repo.open({ label: 'wip' })
  const { label } = JSON.parse(repo.deliveries.at(-1).body)
  const sent = received.length
  await expect(repo.renameLabel('wip', 'fine', 'stranger')).rejects.toThrow('write access')
  await repo.renameLabel('wip', 'fine', 'alice')
  const renamed = { id: label.node_id, name: 'fine' }
  expect(await read(FIELDS)).toEqual({
    labels: { nodes: [renamed] },
    timelineItems: { nodes: [{ label: renamed }] },
  })
  expect(received).toHaveLength(sent)
})

test.each([
  ['dropped', []],
  ['kept', [{ label: { id: expect.any(String), name: 'wip' } }]],
  ['null', [null]],
])('a deleted label leaves its pull requests, and its history is %s', async (history, nodes) => {
  const { repo, read } = await setUp()
  const pull = await repo.open({ label: 'wip' })
  const [before] = (await read(FIELDS)).labels.nodes
  await repo.deleteLabel('wip', 'alice', history)
  expect(await read(FIELDS)).toEqual({ labels: { nodes: [] }, timelineItems: { nodes } })
  await pull.label('wip')
  expect((await read(FIELDS)).labels.nodes[0].id).not.toBe(before.id)
})
