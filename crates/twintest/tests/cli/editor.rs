//! A small client of `twintest lsp`, for the tests and the benchmark. It panics on any surprise.

use std::io::BufReader;
use std::path::Path;
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use lsp_server::{Message, Notification, Request, Response};
use lsp_types::{Diagnostic, PublishDiagnosticsParams, Url};
use serde_json::{Value, json};

/// Only so that a server that never answers fails instead of hanging.
const PATIENCE: Duration = Duration::from_secs(120);

pub(crate) struct Editor {
    server: Child,
    input: ChildStdin,
    output: Receiver<Message>,
    /// Numbers both requests and document versions.
    clock: i32,
}

pub(crate) fn uri(path: &Path) -> Url {
    Url::from_file_path(path).unwrap()
}

impl Editor {
    pub(crate) fn start(binary: &Path, root: &Path) -> Editor {
        let mut command = Command::new(binary);
        command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let mut stdout = BufReader::new(server.stdout.take().unwrap());
        let (sender, output) = mpsc::channel();
        std::thread::spawn(move || {
            let mut messages = std::iter::from_fn(|| Message::read(&mut stdout).unwrap());
            messages.all(|message| sender.send(message).is_ok())
        });

        let mut editor = Editor { input: server.stdin.take().unwrap(), server, output, clock: 0 };
        let folders = json!([{ "uri": uri(root), "name": "root" }]);
        editor.request("initialize", json!({ "capabilities": {}, "workspaceFolders": folders }));
        editor.notify("initialized", json!({}));
        editor
    }

    pub(crate) fn open(&mut self, path: &Path, text: &str) {
        let document =
            json!({ "uri": uri(path), "languageId": "typescript", "version": 0, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    pub(crate) fn change(&mut self, path: &Path, text: &str) {
        self.clock += 1;
        let params = json!({
            "textDocument": { "uri": uri(path), "version": self.clock },
            "contentChanges": [{ "text": text }],
        });
        self.notify("textDocument/didChange", params);
    }

    /// Waits for the next diagnostics of a file.
    pub(crate) fn diagnostics(&mut self, path: &Path) -> Vec<Diagnostic> {
        loop {
            let params = self.notification("textDocument/publishDiagnostics");
            let published: PublishDiagnosticsParams = serde_json::from_value(params).unwrap();
            if published.uri == uri(path) {
                return published.diagnostics;
            }
        }
    }

    /// Waits for the next notification of one kind, and returns its parameters.
    pub(crate) fn notification(&mut self, method: &str) -> Value {
        self.wait_for(|message| match message {
            Message::Notification(sent) if sent.method == method => Some(sent.params),
            _ => None,
        })
    }

    pub(crate) fn notify(&mut self, method: &str, params: Value) {
        self.send(Notification::new(method.to_owned(), params).into());
    }

    pub(crate) fn request(&mut self, method: &str, params: Value) -> Response {
        self.clock += 1;
        self.send(Request::new(self.clock.into(), method.to_owned(), params).into());
        self.wait_for(|message| match message {
            Message::Response(response) => Some(response),
            _ => None,
        })
    }

    pub(crate) fn stop(mut self) -> ExitStatus {
        self.request("shutdown", Value::Null);
        self.notify("exit", Value::Null);
        self.server.wait().unwrap()
    }

    fn send(&mut self, message: Message) {
        message.write(&mut self.input).unwrap();
    }

    fn wait_for<T>(&mut self, pick: impl Fn(Message) -> Option<T>) -> T {
        let next = || Some(self.output.recv_timeout(PATIENCE).expect("the server should answer"));
        std::iter::from_fn(next).find_map(pick).unwrap()
    }
}
