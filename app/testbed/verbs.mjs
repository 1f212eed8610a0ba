// The driver's verbs. The driver owns the agents that it opens, because the SDK's server cannot close one.
import { randomUUID } from 'node:crypto'

/** @typedef {(args: any) => unknown} Verb */

/** @param {{type: string, text?: string}[]} blocks */
const textOf = (blocks) => blocks.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('')
const neverAborted = () => new AbortController().signal

/**
 * @param {any} ctx
 * @param {{cwd: string, agentOptions: object}} config
 * @returns {Promise<Map<string, Verb>>}
 */
export async function createVerbs(ctx, { cwd, agentOptions }) {
  const { Session, buildForkSeed, interruptedTurnClosers } = await ctx.loader.import('@deepseek-ai/dsh-session')
  /** @type {Map<string, Promise<any>>} */
  const handles = new Map()
  /** @type {Set<string>} */
  const awaitingPruner = new Set()
  /** @type {object | undefined} */
  let subagentFilter

  /** @param {string} name */
  function service(name) {
    const found = ctx.get(name)
    if (!found) throw new Error(`this profile has no ${name} service`)
    return found
  }

  /** The host remembers the logs that it last parsed; without them it has to read the file. */
  function coldStore() {
    const store = service('sessionPersistence')
    store.coldLogMemo.clear()
    return store
  }

  /** @param {string} id @param {boolean} create */
  async function openHandle(id, create) {
    const stored = await coldStore().stat(id)
    if (!stored && create) return ctx.agents.create({ sessionId: id, meta: { cwd }, agentOptions })
    return ctx.agents.resume({ resumeSessionId: id, agentOptions })
  }

  /** The live agent, resumed from disk if need be. @param {string} id */
  async function agentOf(id, create = false) {
    if (!handles.has(id)) {
      const live = ctx.agents.get(id)
      if (live) return live
      const opening = openHandle(id, create)
      handles.set(id, opening)
      opening.catch(() => handles.delete(id))
    }
    return (await handles.get(id)).agent
  }

  /** Wait out the turn, its subagents and the turns that they wake. @param {any} agent */
  async function settle(agent) {
    do await agent.whenIdle()
    while ((await ctx.get('subagents')?.waitForChildren(agent)) || agent.status !== 'idle')
  }

  /** @param {object[]} images */
  async function imageBlocks(images) {
    if (images.length === 0) return []
    const { admitEncodedImages } = await ctx.loader.import('@deepseek-ai/dsh-attachment')
    /** @type {object[]} */
    const stored = await admitEncodedImages(service('attachments'), images)
    return stored.map((attachment) => ({ type: 'image', attachment }))
  }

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

  /** @type {Record<string, Verb>} */
  const verbs = {
    async open({ session, create }) {
      await agentOf(session, create)
    },

    async close({ session }) {
      const handle = await handles.get(session)
      await handle?.dispose()
      handles.delete(session)
    },

    async prompt({ session, text, images }) {
      const agent = await agentOf(session, true)
      const content = [{ type: 'text', text }, ...(await imageBlocks(images))]
      const firstSeq = agent.session.seq
      agent.followup({ id: randomUUID(), role: 'user', content, source: { kind: 'user' } })
      await settle(agent)
      /** @type {any[]} */
      const events = agent.session.snapshotEvents(firstSeq)
      const reason = events.findLast((event) => event.type === 'turn/end')?.data.reason
      const answer = events.findLast((event) => event.type === 'assistant/message')?.data.message
      return { firstSeq, finishReason: reason?.kind, error: reason?.error, text: textOf(answer?.content ?? []) }
    },

    async abort({ session }) {
      const agent = await agentOf(session)
      agent.cancel({ kind: 'user' }, { keepInbox: true })
    },

    async command({ session, line, images }) {
      const agent = await agentOf(session, true)
      const attachments = images.map((/** @type {object} */ image) => ({ type: 'image', ...image }))
      const done = await service('commands').execute(agent, line, attachments, neverAborted())
      return done?.result ?? { kind: 'unknown' }
    },

    async tool({ session, name, args }) {
      const agent = await agentOf(session, true)
      const call = { callId: `call_${randomUUID()}`, name, arguments: args, agent, signal: neverAborted() }
      const started = performance.now()
      const { content, isError } = await ctx.tools.execute(call)
      return { elapsedMs: performance.now() - started, text: textOf(content), isError }
    },

    async flush({ session }) {
      return ctx.sessions.flush((await agentOf(session)).session)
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
      handles.set(child, Promise.resolve(handle))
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
  return new Map(Object.entries(verbs))
}
