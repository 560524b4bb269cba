//! Shell completions and man pages.

use assert_cmd::Command;

use crate::sandbox::{HILLS, Sandbox};

#[test]
fn bash_completes_commands_flags_and_values() {
    let (script, _) = Sandbox::new(HILLS).run("completions bash", 0);
    for (typed, expected) in [("ver", "verify"), ("pog zonal --zone", "--zones"), ("mesh --effort b", "best")] {
        let words: Vec<_> = ["rasputin"].into_iter().chain(typed.split(' ')).collect();
        let last = words.len() - 1;
        let tab = format!(
            "COMP_WORDS=({}); COMP_CWORD={last}; _rasputin rasputin {} {}; printf '%s\\n' \"${{COMPREPLY[@]}}\"",
            words.join(" "),
            words[last],
            words[last - 1]
        );
        let outcome = Command::new("bash").write_stdin(format!("{script}\n{tab}")).assert().success();
        let offered = String::from_utf8_lossy(&outcome.get_output().stdout);
        assert!(offered.lines().any(|word| word == expected), "`{typed}` offers {offered}");
    }
}

#[test]
fn other_shells_get_their_scripts() {
    let sandbox = Sandbox::new(HILLS);
    for shell in ["zsh", "fish", "elvish", "powershell"] {
        assert!(sandbox.run(&format!("completions {shell}"), 0).0.contains("outlet-crs"), "{shell}");
    }
    sandbox.refuses("completions csh", 2, &["bash", "zsh"]);
}

#[test]
fn each_command_has_a_man_page() {
    let sandbox = Sandbox::new(HILLS);
    let (written, _) = sandbox.run("man share/man1", 0);
    let expected = [
        ("rasputin", r"rasputin\-verify(1)"),
        ("rasputin-mesh", r"\-\-outlet\-crs"),
        ("rasputin-mesh", r"rasputin mesh \-\-dem dem.tif"),
        ("rasputin-pieces-stitch", "rasputin pieces stitch"),
        ("rasputin-pog-zonal", r"\-\-zones"),
    ];
    for (name, words) in expected {
        let path = format!("share/man1/{name}.1");
        assert!(written.lines().any(|line| line == path), "{written}");
        assert!(String::from_utf8(sandbox.read(&path)).unwrap().contains(words), "{name} lacks {words}");
    }
    sandbox.refuses("man dem.tif", 1, &["cannot write dem.tif"]);
}
