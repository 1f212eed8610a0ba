// Fault injection for tests: a plugin that adds fixed verbs to the testbed's driver.
// Faults are keyed by session id, so they outlast a reopen. They end with `clearFaults` or the process.

export const name = 'testbed-faults'
export const inject = ['agents', 'loader', 'sessions', 'testbedVerbs', 'tools']

/** @typedef {{skip: number, times: number}} Countdown */

/**
 * Count one occurrence, and say whether the fault strikes it.
 * @param {Countdown} fault
 */
const strikes = (fault) => fault.skip-- <= 0 && fault.times-- > 0

/** @param {any} ctx */
export async function apply(ctx) {
  const { Session, SessionStore } = await ctx.loader.import('@deepseek-ai/dsh-session')
  /** @type {Map<string, Countdown & {mode: 'throw' | 'false'}>} */
  const flushFaults = new Map()
  /** @type {Map<string, Countdown & {types: string[]}>} */
  const appendFaults = new Map()
  /** @type {Map<string, Countdown & {reached: PromiseWithResolvers<void>, released: PromiseWithResolvers<void>}>} */
  const holds = new Map()

  const { flush } = SessionStore.prototype
  SessionStore.prototype.flush = async function (/** @type {{id: string}} */ session) {
    const hold = holds.get(session.id)
    if (hold && strikes(hold)) {
      hold.reached.resolve()
      await hold.released.promise
    }
    const fault = flushFaults.get(session.id)
    if (!fault || !strikes(fault)) return flush.call(this, session)
    if (fault.mode === 'false') return false
    throw new Error('injected flush failure')
  }

  // Events and plugin records both pass through `commit`.
  const { commit } = Session.prototype
  Session.prototype.commit = function (/** @type {{type: string}} */ event, /** @type {unknown} */ entry) {
    const fault = appendFaults.get(this.id)
    if (fault?.types.some((prefix) => event.type.startsWith(prefix)) && strikes(fault)) {
      throw new Error(`injected append failure at ${event.type}`)
    }
    return commit.call(this, event, entry)
  }

  ctx.effect(() => () => {
    SessionStore.prototype.flush = flush
    Session.prototype.commit = commit
  })

  /** @param {string} session */
  function release(session) {
    holds.get(session)?.released.resolve()
    holds.delete(session)
  }

  /** @type {Record<string, (args: any) => unknown>} */
  const verbs = {
    /** After `skip` good flushes, fail `times` of them, or all until cleared. */
    failFlush({ session, times, skip = 0, mode = 'throw' }) {
      flushFaults.set(session, { skip, times: times ?? Infinity, mode })
    },

    /** Throw at the `nth` next append, from 1, among those whose type starts with one of `types`. */
    failAppend({ session, nth = 1, times = 1, types = [''] }) {
      appendFaults.set(session, { skip: nth - 1, times, types })
    },

    /** After `skip` flushes, make the rest wait for `releaseFlush`. */
    holdFlush({ session, skip = 0 }) {
      release(session)
      holds.set(session, { skip, times: Infinity, reached: Promise.withResolvers(), released: Promise.withResolvers() })
    },

    /** Return once a flush is being held. */
    awaitHeldFlush({ session }) {
      const hold = holds.get(session)
      if (!hold) throw new Error('call holdFlush first')
      return hold.reached.promise
    },

    releaseFlush: ({ session }) => release(session),

    /** Cancel as ACP does, which also empties the inbox. */
    discard: ({ session }) => void ctx.agents.get(session).cancel({ kind: 'user' }),

    /** Offer an empty service, as an app does to announce itself. */
    provide: ({ service }) => void ctx.provide(service, {}),

    /** The texts that wait in the inbox. */
    queued({ session }) {
      const { nextStep, nextTurn } = ctx.agents.get(session).inbox
      return [...nextStep, ...nextTurn].map((message) => message.content[0].text)
    },

    /** Make a method of the agent throw as it does on later hosts during shutdown. */
    refuseAsClosed({ session, method }) {
      ctx.agents.get(session)[method] = () => {
        throw Object.assign(new Error('the agent is closed'), { name: 'AgentClosedError' })
      }
    },

    /** Press stop as the next wake-up is queued, or as the turn that it starts takes it. */
    stopWakeUp({ at }) {
      const withdraw = ctx.on(`agent/inbox/${at}`, (/** @type {any} */ { agent, message }) => {
        if (message.source.kind !== 'cordis-host-runner') return
        withdraw()
        agent.cancel({ kind: 'user' }, { keepInbox: true })
      })
    },

    clearFaults({ session }) {
      flushFaults.delete(session)
      appendFaults.delete(session)
      release(session)
    },

    /** Register `emit` under another name, as a tool that ends the turn, like a dismissed plan review. */
    concludeTurnsWith({ name }) {
      const emit = ctx.tools.get('emit')
      const execute = (/** @type {unknown} */ args, /** @type {any} */ call) => (call.concludeTurn(), emit.execute(args, call))
      ctx.tools.register({ ...emit, name, execute })
    },

    /** Register each tool that the profile lacks as `emit` under that name. */
    standIn({ names }) {
      const emit = ctx.tools.get('emit')
      for (const name of names) if (!ctx.tools.get(name)) ctx.tools.register({ ...emit, name })
    },
  }
  for (const [verb, run] of Object.entries(verbs)) ctx.testbedVerbs.set(verb, run)
}
