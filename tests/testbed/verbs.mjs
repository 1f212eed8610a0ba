// The verbs that tests and benchmarks need beyond the demo's.
import { randomUUID } from 'node:crypto'

export const name = 'testbed-verbs'
export const inject = ['agents', 'loader', 'sessions', 'testbedVerbs', 'tools']

/** @param {any} ctx */
export async function apply(ctx) {
  const { adopt, agentOf, agentOptions, coldStore, service, textOf } = ctx.testbedVerbs
  const { Session, buildForkSeed, interruptedTurnClosers } = await ctx.loader.import('@deepseek-ai/dsh-session')
  /** @type {Set<string>} */
  const awaitingPruner = new Set()
  /** @type {object | undefined} */
  let subagentFilter

  /** What resuming does, without the lock, the agent or any write. @param {string} id */
  async function verdict(id) {
    let handle
    try {
      handle = await coldStore().open(id, 'read')
      const { events, eventState } = await handle.read(0)
      const seed = [...events, ...interruptedTurnClosers(events)]
      const header = structuredClone(handle.header)
      const { projections } = ctx.sessions
      const session = Session.fromRestore(id, seed, header, handle.inheritedEventCount, eventState, projections)
      service('sessionProjections').snapshot(session)
      service('tokenMeter').measure(session)
      return 'ok'
    } catch (error) {
      return String(error)
    } finally {
      await handle?.close()
    }
  }

  ctx.on('agent/pre-step', (/** @type {any} */ { agent }, /** @type {() => unknown} */ next) => {
    if (awaitingPruner.delete(agent.session.id)) service('toolResultPruner').pruneSession(agent.session)
    return next()
  })
  ctx.on('agent/created', (/** @type {any} */ { agent }) => {
    if (subagentFilter && agent.session.header.origin === 'subagent') agent.ctx.tools.restrict(subagentFilter)
  })

  /** @type {Record<string, (args: any) => unknown>} */
  const verbs = {
    async admit({ images }) {
      const { admitEncodedImages } = await ctx.loader.import('@deepseek-ai/dsh-attachment')
      /** @type {object[]} */
      const stored = await admitEncodedImages(service('attachments'), images)
      return stored.map((attachment) => ({ type: 'image', attachment }))
    },

    async abort({ session }) {
      const agent = await agentOf(session)
      agent.cancel({ kind: 'user' }, { keepInbox: true })
    },

    async tool({ session, name, args }) {
      const agent = await agentOf(session, true)
      const { signal } = new AbortController()
      const call = { callId: `call_${randomUUID()}`, name, arguments: args, agent, signal }
      const started = performance.now()
      const { content, isError, value } = await ctx.tools.execute(call)
      return { elapsedMs: performance.now() - started, text: textOf(content), isError, value }
    },

    async fork({ session, child, at }) {
      const parent = (await agentOf(session)).session
      const last = at ?? parent.seq - 1
      const handle = await ctx.agents.create({
        sessionId: child,
        seed: buildForkSeed(parent.snapshotEvents(), last),
        inheritedEventCount: last + 1,
        meta: { cwd: parent.header.cwd, parentSession: session, isSeeded: true },
        agentOptions,
      })
      adopt(child, handle)
      await ctx.sessions.flush(handle.agent.session)
    },

    async events({ session, start }) {
      return (await agentOf(session)).session.snapshotEvents(start)
    },

    async surface({ session }) {
      /** @type {{nodes: {seq: number, heuristicTokens: number}[], totalTokens: number}} */
      const { nodes, totalTokens } = service('tokenMeter').measure((await agentOf(session)).session)
      return { seqs: nodes.map((node) => node.seq), tokens: nodes.map((node) => node.heuristicTokens), totalTokens }
    },

    prune({ session }) {
      service('toolResultPruner')
      awaitingPruner.add(session)
    },

    async restrict({ session, filter }) {
      if (session) (await agentOf(session, true)).ctx.tools.restrict(filter)
      else subagentFilter = filter
    },

    async plugin({ row, enabled }) {
      const entry = [...ctx.loader.entries()].find((candidate) => candidate.options.id === row)
      if (!entry) throw new Error(`no plugin row has the id ${row}`)
      // Through the entry, because `loader.update` would save the change in the profile.
      const { fiber } = entry
      await entry.update({ disabled: !enabled })
      await fiber?.inertia
      await ctx.loader.await()
    },

    async judge({ sessions }) {
      const verdicts = []
      for (const id of sessions) verdicts.push(await verdict(id))
      return verdicts
    },
  }
  for (const [verb, run] of Object.entries(verbs)) ctx.testbedVerbs.set(verb, run)
}
