// DSH takes input out of its inbox before our pre-step runs, and drops that input if the step does not start.
// So if a stop or a failure interrupts our part of the step, we put the input back.
import manifest from './manifest.json' with { type: 'json' }

/** @import { Agent, Message, Reply } from './types.js' */

/** @param {Message} message */
const isOurs = ({ id }) => id.startsWith(manifest.statusIdPrefix)

/** @param {Agent} agent */
const queued = ({ inbox }) => [...inbox.nextStep, ...inbox.nextTurn]

/**
 * Runs `work` while a step's input is out of the inbox. If it throws, the input goes back, unless the user has
 * discarded the inbox meanwhile.
 * @template T @param {Agent} agent @param {Message[]} messages @param {() => Promise<T>} work
 */
export async function holdingInput(agent, messages, work) {
  const { inbox } = agent
  const { clear } = inbox
  let isDiscarded = false
  // A stop keeps the input, but some cancels discard it. Both raise the same abort signal, and the log shows no
  // difference while the inbox is empty. So we watch for the call to `clear`, which only such a cancel makes.
  inbox.clear = () => {
    isDiscarded = true
    clear.call(inbox)
  }
  try {
    return await work()
  } catch (error) {
    if (!isDiscarded) putBack(agent, messages)
    throw error
  } finally {
    inbox.clear = clear
  }
}

/** Queues input for the next step, ahead of anything newer. @param {Agent} agent @param {Message[]} messages */
export function putBack(agent, messages) {
  const present = new Set(queued(agent).map(({ id }) => id))
  // Reminders and the prompts of DSH's goal loop are not put back, as both are sent again anyway. An old goal prompt
  // would also make the goal loop block the turn.
  const isReissued = (/** @type {Message} */ message) => isOurs(message) || (message.source.kind === 'goal' && message.source.round)
  for (const message of messages.toReversed())
    if (!present.has(message.id) && !isReissued(message)) agent.inbox.prepend('next-step', message)
}

/** A wake-up is for the moment at which it was sent, and not for after a stop, a crash or a fork. @param {Agent} agent */
export function withdrawReminders(agent) {
  for (const { id } of queued(agent).filter(isOurs)) agent.inbox.remove(id)
}

/** Does what the engine decided about prompts that a crash stranded, in an idle agent's inbox. @param {Agent} agent @param {Reply} reply */
export function mendInbox(agent, { prompts = [], withdrawn = [] }) {
  for (const id of withdrawn) agent.inbox.remove(id)
  putBack(agent, prompts)
}

/** The same for a step's input, in place, since DSH reads this very list. @param {Message[]} messages @param {Reply} reply */
export function mendInput(messages, { prompts = [], withdrawn = [] }) {
  const skipped = new Set([...withdrawn, ...prompts.map(({ id }) => id)])
  messages.splice(0, messages.length, ...prompts, ...messages.filter(({ id }) => !skipped.has(id)))
}
