//! `twintest lsp`: the message loop.
//!
//! One thread takes each message in turn. Edits are only noted, and analysis waits until the
//! editor falls silent, so a burst of keystrokes is analyzed once.

mod actions;
mod diagnostics;
mod documents;
mod project;
mod server;
mod watched;

use std::process::ExitCode;

use anyhow::{Context, Result};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{
    DidChangeTextDocument, DidChangeWatchedFiles, DidCloseTextDocument, DidOpenTextDocument,
    DidSaveTextDocument, Exit, Notification as NotificationKind,
};
use lsp_types::request::{CodeActionRequest, Request as _};
use lsp_types::{
    CodeActionKind, CodeActionOptions, InitializeResult, ServerCapabilities, ServerInfo,
    TextDocumentSyncKind, TextDocumentSyncOptions,
};

use self::server::Server;

pub(crate) fn run() -> Result<ExitCode> {
    let (connection, threads) = Connection::stdio();
    let (id, params) = connection.initialize_start()?;
    let server = Server::new(&connection, serde_json::from_value(params)?);
    connection.initialize_finish(id, serde_json::to_value(introduction())?)?;
    let was_shut_down = serve(&connection, server)?;
    drop(connection);
    threads.join().context("cannot talk to the editor")?;
    // The protocol asks for 1 when the editor leaves without `shutdown`.
    Ok(if was_shut_down { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Returns whether the editor asked for the shutdown.
fn serve(connection: &Connection, mut server: Server) -> Result<bool> {
    loop {
        match connection.receiver.recv_timeout(server.patience()) {
            Ok(Message::Request(request)) if connection.handle_shutdown(&request)? => {
                return Ok(true);
            }
            Ok(Message::Request(request)) => {
                connection.sender.send(answer(&mut server, request).into())?;
            }
            Ok(Message::Notification(sent)) if sent.method != Exit::METHOD => {
                if let Err(error) = note(&mut server, sent) {
                    eprintln!("warning: skipped a malformed notification: {error}");
                }
            }
            Ok(Message::Response(_)) => {}
            Err(error) if error.is_timeout() => server.catch_up(),
            Ok(Message::Notification(_)) | Err(_) => return Ok(false),
        }
    }
}

fn introduction() -> InitializeResult {
    let sync = TextDocumentSyncOptions {
        open_close: Some(true),
        change: Some(TextDocumentSyncKind::FULL),
        save: Some(true.into()),
        ..TextDocumentSyncOptions::default()
    };
    let actions = CodeActionOptions {
        code_action_kinds: Some(vec![CodeActionKind::QUICKFIX]),
        ..CodeActionOptions::default()
    };
    InitializeResult {
        capabilities: ServerCapabilities {
            text_document_sync: Some(sync.into()),
            code_action_provider: Some(actions.into()),
            ..ServerCapabilities::default()
        },
        server_info: Some(ServerInfo {
            name: "twintest".to_owned(),
            version: Some(env!("CARGO_PKG_VERSION").to_owned()),
        }),
    }
}

fn answer(server: &mut Server, Request { id, method, params }: Request) -> Response {
    if method != CodeActionRequest::METHOD {
        let message = format!("twintest does not answer `{method}`");
        return Response::new_err(id, ErrorCode::MethodNotFound as i32, message);
    }
    match serde_json::from_value(params) {
        Ok(params) => Response::new_ok(id, server.code_actions(&params)),
        Err(error) => Response::new_err(id, ErrorCode::InvalidParams as i32, error.to_string()),
    }
}

fn note(server: &mut Server, Notification { method, params }: Notification) -> Result<()> {
    match &*method {
        DidOpenTextDocument::METHOD => server.open(serde_json::from_value(params)?),
        DidChangeTextDocument::METHOD => server.change(serde_json::from_value(params)?),
        DidCloseTextDocument::METHOD => server.close(serde_json::from_value(params)?),
        DidSaveTextDocument::METHOD | DidChangeWatchedFiles::METHOD => server.check_disk(),
        _ => {}
    }
    Ok(())
}
