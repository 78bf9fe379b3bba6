fn main() {
    let prefix = std::env::var("REGRAFT_PREFIX").expect("set REGRAFT_PREFIX to where regraft is installed");
    println!("cargo:rerun-if-env-changed=REGRAFT_PREFIX");
    println!("cargo:rustc-link-search={prefix}/lib");
    println!("cargo:rustc-link-lib=regraft");
    println!("cargo:rustc-link-arg=-Wl,-rpath,{prefix}/lib");
}
