// Appends the engine's batches to a session and tracks which sessions are not known to be saved.
import { setTimeout as sleep } from 'node:timers/promises'

/** @import { Reply, Session, Write } from './types.js' */

const RETRY_MS = 50

export class UnsavedError extends Error {}

/** @param {unknown} error */
export const causeOf = error => (error instanceof Error ? error.message : String(error))

export class Writer {
  /** @type {Set<Session>} */
  unsaved = new Set()
  isUnloaded = false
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
   * Appends a batch synchronously, so that no other event lands inside it.
   * If an append throws, closes what the batch had opened.
   * @param {Session} session @param {Reply} reply @returns {Promise<Reply>} the reply that now holds
   */
  async append(session, reply) {
    this.unsaved.add(session)
    let onThrow
    try {
      for (const write of reply.writes ?? []) {
        onThrow = write.onThrow ?? onThrow
        this.#appendOne(session, write)
      }
      return reply
    } catch (error) {
      await this.#close(session, onThrow?.writes ?? [])
      return { seq: reply.seq, error: true, text: `${onThrow?.text} (${causeOf(error)})` }
    }
  }

  /** @param {Session} session @param {Write[]} onUnsaved */
  async save(session, onUnsaved = []) {
    try {
      if (!(await this.#sessions.flush(session))) throw new Error('no storage took the events')
      this.unsaved.delete(session)
    } catch (error) {
      await this.#close(session, onUnsaved)
      throw new UnsavedError(causeOf(error))
    }
  }

  /** Whether our last save failed, or one fails now. @param {Session} session */
  async isFailing(session) {
    return this.unsaved.has(session) || this.save(session).then(() => false, () => true)
  }

  /**
   * DSH never reopens a log in which a turn ends inside a compaction, so `compaction/end` is retried, even after a
   * stop, and the turn waits. Whatever else stays open, the engine finds before the next step.
   * @param {Session} session @param {Write[]} writes
   */
  async #close(session, writes) {
    for (const write of writes)
      while (!this.#tryToAppend(session, write)) {
        if (write.type !== 'compaction/end' || this.isUnloaded) return
        await sleep(RETRY_MS)
      }
  }

  /** @param {Session} session @param {Write} write */
  #tryToAppend(session, write) {
    try {
      this.#appendOne(session, write)
      return true
    } catch {
      return false // Report the error that interrupted the batch, not this one.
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
