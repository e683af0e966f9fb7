'use strict'

const { workspace } = require('vscode')
const { LanguageClient } = require('vscode-languageclient/node')

const languages = ['javascript', 'javascriptreact', 'typescript', 'typescriptreact']

/** @param {import('vscode').ExtensionContext} context */
exports.activate = async (context) => {
  const command = workspace.getConfiguration('twintest').get('path', 'twintest')
  const documentSelector = languages.map((language) => ({ scheme: 'file', language }))
  const client = new LanguageClient('twintest', { command, args: ['lsp'] }, { documentSelector })
  context.subscriptions.push(client)
  await client.start()
}
