// A test-only plugin that makes something happen at an exact point of the agent loop.
import { randomUUID } from 'node:crypto'

export const name = 'testbed-interrupt'
export const inject = ['agents', 'testbedVerbs']

/** @param {any} ctx */
export function apply(ctx) {
  /** @type {Record<string, (agent: any, args: any) => unknown>} */
  const happenings = {
    stop: agent => agent.cancel({ kind: 'user' }, { keepInbox: true }),
    discard: agent => agent.cancel({ kind: 'user' }),
    queue: (agent, { text }) =>
      agent.followup({ id: randomUUID(), role: 'user', content: [{ type: 'text', text }], source: { kind: 'user' } }),
    kill: (_, { engines }) => engines.forEach((/** @type {number} */ pid) => process.kill(pid, 'SIGKILL')),
  }

  /** @typedef {(agent: any) => void} Strike */

  /** Strikes once the hooks within have begun, which with the plugin is while its hook waits. @param {number} step */
  const duringPreStep = step => (/** @type {Strike} */ strike) =>
    ctx.on('agent/pre-step', (/** @type {any} */ hook, /** @type {() => unknown} */ next) => {
      const decision = next()
      if (hook.step === step) strike(hook.agent)
      return decision
    }, { prepend: true })

  /** @param {string} event @param {object} [options] */
  const at = (event, options) => (/** @type {Strike} */ strike) =>
    ctx.on(event, (/** @type {any} */ hook, /** @type {(() => unknown) | undefined} */ next) => {
      strike(hook.agent)
      return next?.()
    }, options)

  /** @type {Record<string, (strike: Strike) => () => void>} */
  const points = {
    claimed: at('agent/inbox/claimed'),
    'our pre-step': duringPreStep(1),
    "the host's pre-step": at('agent/pre-step'),
    'our second pre-step': duringPreStep(2),
    'before stopping': at('agent/turn-stopping', { prepend: true }),
    'after stopping': at('agent/turn-stopping'),
  }

  let disarm = () => {}
  ctx.testbedVerbs.set('disarm', () => void disarm())
  ctx.testbedVerbs.set('happen', (/** @type {any} */ args) => void happenings[args.what](ctx.agents.get(args.session), args))
  ctx.testbedVerbs.set('arm', (/** @type {any} */ args) => {
    disarm = points[args.point](agent => {
      disarm()
      happenings[args.what](agent, args)
    })
  })
}
