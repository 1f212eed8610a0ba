// Appends the engine's batches to a session and tracks which sessions are not known to be saved.

/** @import { Reply, Session, Write } from './types.js' */

export class UnsavedError extends Error {}

/** @param {unknown} error */
export const causeOf = error => (error instanceof Error ? error.message : String(error))

export class Writer {
  /** @type {Set<Session>} */
  unsaved = new Set()
  #sessions
  #appendRecord

  /**
   * @param {{ flush(session: Session): Promise<boolean> }} sessions
   * @param {(session: Session, type: string, data: unknown) => void} appendRecord
   */
  constructor(sessions, appendRecord) {
    this.#sessions = sessions
    this.#appendRecord = appendRecord
  }

  /**
   * Appends a batch with no pause in it. If an append throws, closes what the batch had opened.
   * @param {Session} session @param {Reply} reply @returns {Reply} the reply that now holds
   */
  append(session, reply) {
    this.unsaved.add(session)
    let onThrow
    try {
      for (const write of reply.writes ?? []) {
        onThrow = write.onThrow ?? onThrow
        this.#appendOne(session, write)
      }
      return reply
    } catch (error) {
      this.#close(session, onThrow?.writes ?? [])
      return { seq: reply.seq, error: true, text: `${onThrow?.text} (${causeOf(error)})` }
    }
  }

  /** @param {Session} session @param {Write[]} onUnsaved */
  async save(session, onUnsaved = []) {
    try {
      if (!(await this.#sessions.flush(session))) throw new Error('no storage took the events')
      this.unsaved.delete(session)
    } catch (error) {
      this.#close(session, onUnsaved)
      throw new UnsavedError(causeOf(error))
    }
  }

  /** Whether our last save failed, or one fails now. @param {Session} session */
  async isFailing(session) {
    return this.unsaved.has(session) || this.save(session).then(() => false, () => true)
  }

  /** @param {Session} session @param {Write[]} writes */
  #close(session, writes) {
    try {
      for (const write of writes) this.#appendOne(session, write)
    } catch {
      // The first error is the one to report. The engine finds what is still open before the next step.
    }
  }

  /** @param {Session} session @param {Write} write */
  #appendOne(session, { type, data, surfaceOp, sourceEventSeqs }) {
    if (type.startsWith('plugin:')) return this.#appendRecord(session, type, data)
    if (type === 'tool/result') {
      // The host lets a result change in its content alone, so all else comes from the original.
      const original = session.eventAt(surfaceOp.startSeq).data
      data = { ...original, message: { ...original.message, content: data.message.content } }
    }
    session.append(type, data, { surfaceOp, sourceEventSeqs })
  }
}
