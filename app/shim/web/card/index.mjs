// The settings card on DSH's Plugins page, drawn from the manifest.
import { addStyles, fill, h, NAME, ui, useEffect, useState, useStore } from '../dsh.mjs'
import { ask, manifest } from '../server.mjs'
import { useLanguage } from '../words.mjs'

/**
 * @typedef {typeof import('../../manifest.json')} Manifest
 * @typedef {Manifest['settings'][number]} Setting
 * @typedef {'en' | 'zh'} Language
 * @typedef {Record<string, string | boolean | null>} Edits what was typed for each dotted name; `null` unsets it
 * @typedef {object} Verdict the engine's reading of the saved config and the edits, by dotted name
 * @property {Record<string, string>} faults
 * @property {Record<string, string>} notes
 * @property {Record<string, unknown>} values
 * @property {object[]} changes the operations that save the edits
 * @property {string} [engineDown]
 */

/** @type {Verdict} */
const NO_VERDICT = { faults: {}, notes: {}, values: {}, changes: [] }

/** @param {unknown} value */
const asText = value =>
  Array.isArray(value) ? value.join(', ') : typeof value === 'string' ? value : (JSON.stringify(value) ?? '')

/** @param {{ id: string, label: string, setting: Setting, value: unknown, onChange(value: string | boolean): void }} props */
function Control({ id, label, setting, value, onChange }) {
  const effective = value ?? setting.default
  if (setting.type === 'boolean') return h(ui.Switch, { label, checked: effective === true, onChange })
  if (setting.enum) {
    const options = setting.enum.map(option => ({ value: `${option}`, label: `${option}` }))
    return h(ui.SegmentedControl, { id, label, value: `${effective}`, options, onChange })
  }
  return h(ui.Input, {
    id,
    className: 'dsh-ebb-input',
    'aria-describedby': `${id}-note`,
    value: asText(effective),
    placeholder: setting.type === 'array' ? '' : asText(setting.default),
    onChange: (/** @type {{ target: HTMLInputElement }} */ { target }) => onChange(target.value),
  })
}

/** @param {{ name: string, label: string, hint?: string, fault?: string, children?: React.ReactNode }} props */
function Row({ name, label, hint, fault, children }) {
  const id = `${NAME}-${name}`
  const note = { id: `${id}-note`, className: fault ? 'dsh-ebb-fault' : 'dsh-ebb-hint' }
  return h('div', { className: 'dsh-ebb-row', 'data-setting': name },
    h('div', null, h('label', { htmlFor: id }, label), h('p', note, fault ?? hint)),
    children)
}

/** The unsaved edits and the engine's verdict on them. @param {any} form @param {Language} language */
function useDraft(form, language) {
  const saved = useStore(form)
  const [edits, setEdits] = useState(/** @type {Edits} */ ({}))
  const [verdict, setVerdict] = useState(NO_VERDICT)
  const [phase, setPhase] = useState('editing')
  const draft = { config: saved.value, edits, language }

  /** @returns {Promise<Verdict>} */
  const check = () =>
    ask('check', draft).catch(error => ({ engineDown: error.message })).then(answer => ({ ...NO_VERDICT, ...answer }))

  useEffect(() => {
    let isLatest = true
    check().then(answer => isLatest && setVerdict(answer))
    return () => void (isLatest = false)
  }, [JSON.stringify(draft)])

  async function save() {
    setPhase('saving')
    const answer = await check()
    setVerdict(answer)
    const isAllowed = !Object.keys(answer.faults).length && !answer.engineDown
    const isSaved = isAllowed && (await form.mutate(answer.changes).catch(() => false))
    if (isSaved) setEdits({})
    setPhase(isSaved || !isAllowed ? 'editing' : 'failed')
  }

  /** @param {string} name @param {Edits[string]} value */
  function edit(name, value) {
    setEdits((/** @type {Edits} */ earlier) => ({ ...earlier, [name]: value }))
    setPhase('editing')
  }

  const dirty = Object.keys(edits).length > 0
  const state = { available: saved.status === 'ready', writable: saved.writable, dirty, saving: phase === 'saving' }
  const values = { ...verdict.values, ...edits }
  return { values, verdict: /** @type {Verdict} */ (verdict), state, failed: phase === 'failed', edit, save }
}

/** @param {{ form: any }} props */
function SettingsCard({ form }) {
  const language = useLanguage()
  const say = manifest.card.labels[language]
  const { values, verdict, state, failed, edit, save } = useDraft(form, language)
  const faults = new Map(Object.entries(verdict.faults))

  /** @param {string} name @param {string} text */
  const unsetButton = (name, text) => h(ui.Button, { size: 'sm', onClick: () => edit(name, null) }, text)

  /** @param {Setting} setting */
  function settingRow(setting) {
    const { name } = setting
    const value = values[name] ?? null
    const label = setting.description[language].replaceAll('`', '')
    const isTyped = setting.type !== 'boolean' && !setting.enum
    const hint = verdict.notes[name] ?? (isTyped ? `${name} · ${setting.allowed[language]}` : name)
    const onChange = (/** @type {string | boolean} */ next) => edit(name, next)
    return h(Row, { key: name, name, label, hint, fault: faults.get(name) },
      value !== null && unsetButton(name, say.reset),
      h(Control, { id: `${NAME}-${name}`, label, setting, value, onChange }))
  }

  // A key that was mistyped by hand has no control, yet would block every save.
  const strayRows = [...faults]
    .filter(([name]) => !manifest.settings.some(setting => setting.name === name))
    .map(([name, fault]) => h(Row, { key: name, name, label: name, fault }, unsetButton(name, say.remove)))
  const sections = manifest.card.sections.map(({ title, settings }) =>
    h('section', { key: title.en },
      h('h4', null, title[language]),
      manifest.settings.filter(({ name }) => settings.includes(name)).map(settingRow)))

  const { engineDown } = verdict
  const refusal = engineDown
    ? manifest.phrases.engineDown[language].replace('{cause}', () => engineDown)
    : [...faults.values()].join(' · ')
  return h('div', { className: 'dsh-ebb-card' },
    h(ui.SettingsForm, {
      labels: { ...say, saveFailed: refusal || say.saveFailed },
      state: { ...state, invalid: faults.size > 0, failed: failed || refusal !== '' },
      onSave: save,
      onDiscard() {},
    }, strayRows, sections))
}

/** @param {any} ctx */
export function mountCard(ctx) {
  addStyles(ctx, import.meta.resolve('./card.css'))
  const form = ctx.configForms.get(NAME)
  fill(ctx, 'plugins.bundle.config', { key: NAME }, () => h(SettingsCard, { form }))
}
