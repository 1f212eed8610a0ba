// The edits that are not saved yet. They outlive the card, so leaving the page loses none.
import { Store } from '../dsh.mjs'
import { saveSettings } from './saving.mjs'

/** @typedef {{ edits: import('./saving.mjs').Edits, isSaving: boolean, failure: string, isOnScreen: boolean }} State */

/** @extends {Store<State>} */
export class Draft extends Store {
  /** @param {any} form DSH's store of the saved settings */
  constructor(form) {
    super({ edits: {}, isSaving: false, failure: '', isOnScreen: false })
    this.form = form
  }

  get isDirty() {
    return Object.keys(this.getSnapshot().edits).length > 0
  }

  /** @param {State['edits']} edits */
  edit(edits) {
    this.update({ edits: { ...this.getSnapshot().edits, ...edits }, failure: '' })
  }

  discard() {
    this.update({ edits: {}, failure: '' })
  }

  /** What is typed during the save stays in the draft. @param {import('../words.mjs').Language} language */
  async save(language) {
    const { edits: sent, isSaving } = this.getSnapshot()
    if (isSaving || !this.isDirty) return
    this.update({ isSaving: true })
    const failure = await saveSettings(this.form, sent, language)
    const unsaved = Object.entries(this.getSnapshot().edits).filter(([name, typed]) => failure || typed !== sent[name])
    this.update({ edits: Object.fromEntries(unsaved), isSaving: false, failure })
  }
}
