//! Safe wrappers for the part of <regraft/regraft.h> that the program uses.
use std::ffi::{c_char, c_int, c_void, CStr, CString};
use std::ptr::null_mut;

type Handle = *mut c_void;

/// The first field of `RegraftChange`, which is only ever seen through a pointer.
#[repr(C)]
struct Change {
    rule: *const c_char,
}

type Listener = unsafe extern "C" fn(Handle, Handle, *const Change) -> Handle;

extern "C" {
    fn regraft_error_message(error: Handle) -> *const c_char;
    fn regraft_error_free(error: Handle);
    fn regraft_rules_create(format: c_int, rules: *mut Handle) -> Handle;
    fn regraft_rules_add(rules: Handle, source: *const c_char) -> Handle;
    fn regraft_rules_free(rules: Handle);
    fn regraft_graph_read(rules: Handle, path: *const c_char, graph: *mut Handle) -> Handle;
    fn regraft_graph_rewrite(graph: Handle, rules: Handle, listener: Listener, context: Handle) -> Handle;
    fn regraft_graph_write(graph: Handle, path: *const c_char) -> Handle;
    fn regraft_graph_free(graph: Handle);
}

unsafe fn check(error: Handle) -> Result<(), String> {
    if error.is_null() {
        return Ok(());
    }
    let message = CStr::from_ptr(regraft_error_message(error)).to_string_lossy().into_owned();
    regraft_error_free(error);
    Err(message)
}

fn c_text(text: &str) -> Result<CString, String> {
    CString::new(text).map_err(|error| error.to_string())
}

pub struct Rules(Handle);

impl Rules {
    pub fn new() -> Result<Self, String> {
        const ONNX: c_int = 0;
        let mut rules = Self(null_mut());
        unsafe { check(regraft_rules_create(ONNX, &mut rules.0))? };
        Ok(rules)
    }

    pub fn add(&mut self, source: &str) -> Result<(), String> {
        unsafe { check(regraft_rules_add(self.0, c_text(source)?.as_ptr())) }
    }
}

impl Drop for Rules {
    fn drop(&mut self) {
        unsafe { regraft_rules_free(self.0) }
    }
}

pub struct Graph(Handle);

impl Graph {
    pub fn read(rules: &Rules, path: &str) -> Result<Self, String> {
        let mut graph = Self(null_mut());
        unsafe { check(regraft_graph_read(rules.0, c_text(path)?.as_ptr(), &mut graph.0))? };
        Ok(graph)
    }

    /// Calls `fired` with the name of each rule that rewrites the graph.
    pub fn rewrite<F: FnMut(&str)>(&mut self, rules: &Rules, fired: &mut F) -> Result<(), String> {
        unsafe extern "C" fn listen<F: FnMut(&str)>(context: Handle, _: Handle, change: *const Change) -> Handle {
            if !(*change).rule.is_null() {
                (*context.cast::<F>())(&CStr::from_ptr((*change).rule).to_string_lossy());
            }
            null_mut()
        }
        unsafe { check(regraft_graph_rewrite(self.0, rules.0, listen::<F>, (fired as *mut F).cast())) }
    }

    pub fn write(&mut self, path: &str) -> Result<(), String> {
        unsafe { check(regraft_graph_write(self.0, c_text(path)?.as_ptr())) }
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        unsafe { regraft_graph_free(self.0) }
    }
}
