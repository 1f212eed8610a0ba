// Input that has left the inbox, for a step that then failed before it reached the conversation.

/** @import { Agent, Message } from './types.js' */

/** @type {WeakMap<Agent, Set<string>>} */
const suspects = new WeakMap()

/**
 * Puts the input back, ahead of anything newer. Unless a stop or a failed save explains the failure, a
 * message may be its cause, and would fail every later turn: it then gets one more try.
 * @param {Agent} agent @param {Message[]} messages @param {boolean} blameless
 */
export function handBack(agent, messages, blameless) {
  const { inbox } = agent
  const skipped = new Set([...inbox.nextStep, ...inbox.nextTurn].map(({ id }) => id))
  if (!blameless) {
    for (const id of suspects.get(agent) ?? []) skipped.add(id)
    suspects.set(agent, new Set(messages.map(({ id }) => id)))
  }
  // A goal issues each round afresh, and blocks the turn in which it finds an old one.
  const kept = messages.filter(({ id, source }) => !skipped.has(id) && !(source.kind === 'goal' && source.round))
  for (const message of kept.reverse()) inbox.prepend('next-step', message)
}
