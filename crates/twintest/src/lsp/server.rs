//! The server's state, and what each message does to it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use lsp_server::{Connection, Notification};
use lsp_types::notification::{Notification as NotificationKind, PublishDiagnostics, ShowMessage};
use lsp_types::{
    CodeAction, CodeActionParams, DidChangeTextDocumentParams, DidCloseTextDocumentParams,
    DidOpenTextDocumentParams, InitializeParams, MessageType, PublishDiagnosticsParams,
    ShowMessageParams, TextDocumentItem,
};
use twintest_engine::Session;

use super::documents::{Document, Documents, normalize, path_of};
use super::project::{Project, root_of};
use super::{actions, diagnostics};
use crate::text::visible;

/// Analyzing a whole project again waits for a pause in the typing.
const TYPING_PAUSE: Duration = Duration::from_millis(200);
const MIN_POLL_INTERVAL: Duration = Duration::from_secs(1);
/// Polling takes at most one part in this many of the idle time, however large the project.
const POLL_SHARE: u32 = 200;

pub(super) struct Server<'a> {
    connection: &'a Connection,
    workspace: Vec<PathBuf>,
    documents: Documents,
    /// By root.
    projects: BTreeMap<PathBuf, Project>,
    /// Something happened that the published diagnostics may not reflect.
    behind: bool,
    poll_interval: Duration,
}

impl<'a> Server<'a> {
    pub(super) fn new(connection: &'a Connection, params: InitializeParams) -> Server<'a> {
        let folders = params.workspace_folders.into_iter().flatten().map(|folder| folder.uri);
        #[expect(deprecated, reason = "some editors send only `rootUri`")]
        let folders = folders.chain(params.root_uri);
        let canonical = |uri: lsp_types::Url| dunce::canonicalize(uri.to_file_path().ok()?).ok();
        Server {
            connection,
            workspace: folders.filter_map(canonical).collect(),
            documents: Documents::new(),
            projects: BTreeMap::new(),
            behind: false,
            poll_interval: MIN_POLL_INTERVAL,
        }
    }

    /// How long the editor must be silent before `catch_up` is called.
    pub(super) fn patience(&self) -> Duration {
        if !self.behind {
            self.poll_interval
        } else if self.projects.values().any(Project::is_outdated) {
            TYPING_PAUSE
        } else {
            Duration::ZERO
        }
    }

    pub(super) fn catch_up(&mut self) {
        if self.behind { self.refresh() } else { self.check_disk() }
    }

    pub(super) fn open(&mut self, params: DidOpenTextDocumentParams) {
        let TextDocumentItem { uri, version, text, .. } = params.text_document;
        let Some(path) = path_of(&uri) else { return };
        let (text, root) = (normalize(text), root_of(&path, &self.workspace));
        self.documents.insert(path.clone(), Document { uri, version, text, root, published: None });
        self.note_edit(&path);
        self.check_disk();
    }

    pub(super) fn change(&mut self, mut params: DidChangeTextDocumentParams) {
        let Some(path) = path_of(&params.text_document.uri) else { return };
        let Some(document) = self.documents.get_mut(&path) else { return };
        if let Some(whole) = params.content_changes.pop() {
            document.text = normalize(whole.text);
        }
        document.version = params.text_document.version;
        document.published = None;
        self.note_edit(&path);
    }

    pub(super) fn close(&mut self, params: DidCloseTextDocumentParams) {
        let uri = params.text_document.uri;
        let Some(path) = path_of(&uri) else { return };
        self.documents.remove(&path);
        self.note_edit(&path);
        let cleared = PublishDiagnosticsParams::new(uri, Vec::new(), None);
        notify::<PublishDiagnostics>(self.connection, cleared);
    }

    pub(super) fn check_disk(&mut self) {
        let started = Instant::now();
        for project in self.projects.values_mut() {
            self.behind |= project.check_disk();
        }
        self.poll_interval = MIN_POLL_INTERVAL.max(started.elapsed() * POLL_SHARE);
    }

    pub(super) fn code_actions(&mut self, params: &CodeActionParams) -> Option<Vec<CodeAction>> {
        if self.behind {
            self.refresh();
        }
        let path = path_of(&params.text_document.uri)?;
        Some(actions::at(self.session_of(&path)?, &self.documents, &path, params))
    }

    fn note_edit(&mut self, path: &Path) {
        self.projects.values_mut().for_each(|project| project.note_edit(&self.documents, path));
        self.behind = true;
    }

    fn session_of(&self, path: &Path) -> Option<&Session> {
        self.projects.get(&self.documents.get(path)?.root)?.session.as_ref().ok()
    }

    fn refresh(&mut self) {
        self.behind = false;
        self.projects.retain(|_, project| !project.is_outdated());
        self.projects.values_mut().for_each(Project::update);
        let mut edited_first = Vec::from_iter(self.documents.keys().cloned());
        edited_first.sort_by_key(|path| self.documents[path].published.is_some());
        for path in edited_first {
            self.load_project_of(&path);
            self.publish(&path);
        }
    }

    fn load_project_of(&mut self, path: &Path) {
        let Some(document) = self.documents.get_mut(path) else { return };
        // A config may have come or gone.
        document.root = root_of(path, &self.workspace);
        let root = document.root.clone();
        self.projects.entry(root).or_insert_with_key(|root| {
            let project = Project::load(root, &self.documents);
            if let Err(error) = &project.session {
                let message = format!("twintest: {}", visible(&format!("{error:#}")));
                let params = ShowMessageParams { typ: MessageType::ERROR, message };
                notify::<ShowMessage>(self.connection, params);
            }
            project
        });
    }

    /// Answers every edit, and otherwise speaks only when the diagnostics have changed.
    fn publish(&mut self, path: &Path) {
        let analysis = self.session_of(path).map(|session| session.around(path));
        let findings = analysis.map(|analysis| analysis.findings).unwrap_or_default();
        let diagnostics = diagnostics::of_file(&findings, &self.documents, path);
        let Some(document) = self.documents.get_mut(path) else { return };
        if document.published.as_ref() != Some(&diagnostics) {
            document.published = Some(diagnostics.clone());
            let (uri, version) = (document.uri.clone(), Some(document.version));
            let params = PublishDiagnosticsParams { uri, diagnostics, version };
            notify::<PublishDiagnostics>(self.connection, params);
        }
    }
}

fn notify<Kind: NotificationKind>(connection: &Connection, params: Kind::Params) {
    // This fails only when the editor is gone, which the message loop finds out next.
    let _ = connection.sender.send(Notification::new(Kind::METHOD.to_owned(), params).into());
}
