// The settings card on DSH's Plugins page, drawn from the manifest.
import { addStyles, fill, h, listen, NAME, ui, useEffect, useState, useStore } from '../dsh.mjs'
import { manifest } from '../server.mjs'
import { EngineNotices, useEngineStatus } from '../status.mjs'
import { useLanguage, useWords } from '../words.mjs'
import { Draft } from './draft.mjs'
import { SettingRow, StrayRow } from './rows.mjs'
import { check, NO_VERDICT, refusalIn } from './saving.mjs'

const { basics, sections, words } = manifest.card

/** The engine's reading of the settings with these edits. @param {unknown} saved @param {import('./saving.mjs').Edits} edits @param {string} phase the engine's */
function useVerdict(saved, edits, phase) {
  const language = useLanguage()
  const [verdict, setVerdict] = useState(NO_VERDICT)
  useEffect(() => {
    let isLatest = true
    // Without an answer, the values that were last read stay on screen.
    check(edits, language).then(answer => isLatest && setVerdict(last => (answer.error ? { ...last, error: answer.error } : answer)))
    return () => void (isLatest = false)
  }, [saved, edits, language, phase])
  return verdict
}

/** It opens by itself if it holds something that is at fault. @param {{ card: import('./rows.mjs').Card }} props */
function Advanced({ card }) {
  const language = useLanguage()
  const [isOpen, setOpen] = useState(false)
  if (!isOpen && sections.some(({ settings }) => settings.some(name => name in card.verdict.faults))) setOpen(true)
  const onToggle = (/** @type {any} */ event) => setOpen(event.currentTarget.open)
  return h('details', { open: isOpen, onToggle },
    h('summary', null, words.advanced[language]),
    sections.map(({ title, settings }) =>
      h('section', { key: title.en },
        h('h4', null, title[language]),
        settings.map(name => h(SettingRow, { key: name, card, name })))))
}

/** @param {{ draft: Draft }} props */
function SettingsCard({ draft }) {
  const language = useLanguage()
  const say = useWords(words)
  const saved = useStore(draft.form)
  const { edits, isSaving, failure } = useStore(draft)
  const status = useEngineStatus()
  const verdict = useVerdict(saved, edits, status.phase)
  useEffect(() => (draft.update({ isOnScreen: true }), () => draft.update({ isOnScreen: false })), [])

  const card = { values: { ...verdict.values, ...edits }, verdict, edit: draft.edit.bind(draft) }
  const strays = Object.keys(verdict.faults).filter(name => !manifest.settings.some(setting => setting.name === name))
  const refusal = status.text ? '' : refusalIn(verdict) || failure
  const save = () => draft.save(language)
  /** @param {React.KeyboardEvent} event */
  const saveOnEnter = ({ key, target, nativeEvent }) =>
    key === 'Enter' && target instanceof HTMLInputElement && !nativeEvent.isComposing && save()
  return h('div', { className: 'dsh-ebb-card', onKeyDown: saveOnEnter },
    h(EngineNotices, { status }),
    // Only the engine can say which values are in force, so the form waits for its first reading.
    verdict.values !== NO_VERDICT.values && h(ui.SettingsForm, {
      labels: { save: say('save'), saving: say('saving'), readOnly: say('readOnly'), unavailable: say('unavailable'), saveFailed: refusal },
      state: {
        available: saved.status !== 'unavailable', // A config that is no object leaves it 'loading'.
        writable: saved.writable,
        dirty: draft.isDirty,
        saving: isSaving,
        invalid: Object.keys(verdict.faults).length > 0 || status.phase !== 'ready',
        failed: refusal !== '',
      },
      onSave: save,
      onDiscard() {},
    },
    strays.map(name => h(StrayRow, { key: name, card, name })),
    basics.map(plain => h(SettingRow, { key: plain.name, card, name: plain.name, plain })),
    h(Advanced, { card }),
    h('footer', { className: 'dsh-ebb-hint' },
      status.command && h('p', null, say('command'), h('code', null, status.command)),
      h('p', null, say('dropsComments')),
      h('p', null, say('uninstall')))))
}

/** @param {{ draft: Draft }} props */
function UnsavedWarning({ draft }) {
  const language = useLanguage()
  const say = useWords(words)
  const { isOnScreen, failure } = useStore(draft)
  if (isOnScreen || !draft.isDirty) return null
  return h('div', { className: 'dsh-ebb-unsaved', role: 'alert' },
    h('span', null, say('unsaved'), ' ', failure),
    h(ui.Button, { size: 'sm', variant: 'primary', onClick: () => draft.save(language) }, say('save')),
    h(ui.Button, { size: 'sm', onClick: () => draft.discard() }, say('discard')))
}

/** @param {any} ctx */
export function mountCard(ctx) {
  addStyles(ctx, import.meta.resolve('./card.css'))
  const draft = new Draft(ctx.configForms.get(NAME))
  fill(ctx, 'plugins.bundle.config', { key: NAME }, () => h(SettingsCard, { draft }))
  fill(ctx, 'shell.overlay', { id: NAME }, () => h(UnsavedWarning, { draft }))
  listen(ctx, 'beforeunload', event => draft.isDirty && event.preventDefault())
}
