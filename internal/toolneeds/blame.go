package toolneeds

import (
	"cmp"
	"net/url"
	"path"
	"slices"
	"strings"
)

// Unreachable returns the last line of a failed download's output that blames the network or the server, or "".
func Unreachable(tools []Tool, output string) string {
	words := []string{
		"connection refused", "connection timed out", "connection reset by peer",
		"network is unreachable", "no route to host",
		"could not resolve host", "failure in name resolution", "name or service not known", "failed to connect to",
		"502 bad gateway", "503 service unavailable", "504 gateway", "429 too many requests",
	}
	for _, tool := range tools {
		words = append(words, tool.Unreachable...)
		if lastLineWith(output, tool.Locked) != "" {
			words = append(words, tool.NotFound...)
		}
	}
	return lastLineWith(output, words)
}

// NotFound returns the last line of a failed download's output that tells of a package which a registry lacks, or "".
func NotFound(tools []Tool, output string) string {
	var words []string
	for _, tool := range tools {
		words = append(words, tool.NotFound...)
	}
	return lastLineWith(output, words)
}

// DescribeDownload returns a few words for a command line that cannot do without the network, or else "".
// They are its program and its host or its verb, since any other argument may be a password.
func DescribeDownload(tools []Tool, argv []string) string {
	program := path.Base(argv[0])
	if program == "curl" || program == "wget" || program == "git" {
		for _, arg := range argv[1:] {
			address, err := url.Parse(arg)
			if err == nil && address.Host != "" && !slices.Contains(strings.Split(NoProxy, ","), address.Hostname()) {
				return program + " " + address.Hostname()
			}
		}
	}
	for _, words := range [][]string{argv, argv[1:]} { // An interpreter may come first.
		if len(words) == 0 {
			break
		}
		start := strings.Join(append([]string{path.Base(words[0])}, words[1:min(2, len(words))]...), " ")
		if slices.ContainsFunc(tools, func(tool Tool) bool { return slices.Contains(tool.Downloaders, start) }) {
			return start
		}
	}
	return ""
}

// Download returns the last line of a text that shows a call of curl or wget, as make prints it, or "".
// With their option to be silent, nothing else tells that they failed.
func Download(text string) string {
	for _, line := range slices.Backward(strings.Split(text, "\n")) {
		program, _, _ := strings.Cut(line, " ")
		if (program == "curl" || program == "wget") && strings.Contains(line, "://") {
			return strings.TrimSpace(line)
		}
	}
	return ""
}

// Offline returns the last line of a text that tells of a host's name that could not be looked up, or "".
func Offline(text string) string {
	return lastLineWith(text, []string{
		"could not resolve host", "couldn't resolve host", "failure in name resolution", "name or service not known",
		"network is unreachable", "enetunreach", "eai_again", "unknownhostexception", "unknown host",
		"dial tcp: lookup", "dial udp", "nodename nor servname",
	})
}

// Denied is like [Offline]. It also finds a download that a tool was told not to make,
// and a server that tests expect to be running, which a command without network cannot reach.
func Denied(tools []Tool, text string) string {
	words := []string{
		"cannot connect to the docker daemon", "find a valid docker environment",
		"find a docker environment failed", "rootless docker not found",
		"communications link failure", // MySQL's driver for Java
	}
	for port := range strings.FieldsSeq("5432 3306 6379 27017 9092 9200 5672") {
		words = append(words, ":"+port+": connect: connection refused", ":"+port+" refused",
			"port "+port+" failed: connection refused", "econnrefused 127.0.0.1:"+port, "econnrefused ::1:"+port,
			"localhost:"+port+". connection refused", "connect call failed ('127.0.0.1', "+port)
	}
	for _, tool := range tools {
		words = append(words, tool.Offline...)
	}
	text = strings.Join(WithoutHarmless(tools, strings.Split(text, "\n")), "\n")
	return cmp.Or(Offline(text), lastLineWith(text, words))
}

// WithoutHarmless removes the lines that tell of something which a tool does as well without.
func WithoutHarmless(tools []Tool, lines []string) []string {
	var harmless []string
	for _, tool := range tools {
		harmless = append(harmless, tool.Harmless...)
	}
	return slices.DeleteFunc(lines, func(line string) bool { return lastLineWith(line, harmless) != "" })
}

// Absent returns the last of a failed command's errors that asks for a library or kit of the machine's, or "".
func Absent(tools []Tool, errors string) string {
	var words []string
	for _, tool := range tools {
		words = append(words, tool.Absent...)
	}
	return lastLineWith(errors, words)
}

// TooOld returns the last line of a failed command's output that asks for a newer toolchain, or "".
func TooOld(tools []Tool, output string) string {
	var words []string
	for _, tool := range tools {
		words = append(words, tool.TooOld...)
		if tool.FindTooOld == nil {
			continue
		}
		if found := tool.FindTooOld(output); found != "" {
			return found
		}
	}
	// A tool may say which version it needs, and then crash.
	lines := strings.Split(output, "\n")
	withNumbers := slices.DeleteFunc(lines, func(line string) bool { return !strings.ContainsAny(line, "0123456789") })
	return cmp.Or(lastLineWith(strings.Join(withNumbers, "\n"), words), lastLineWith(output, words))
}

func lastLineWith(output string, words []string) string {
	for _, line := range slices.Backward(strings.Split(output, "\n")) {
		lower := strings.ToLower(strings.TrimRight(line, "\r ")) + "\n" // A word may say that it ends the line.
		if slices.ContainsFunc(words, func(word string) bool { return holds(lower, word) }) {
			return strings.TrimSpace(line)
		}
	}
	return ""
}

// holds reports whether a line has some words, in which one "…" may stand for any text.
func holds(line, words string) bool {
	first, second, _ := strings.Cut(words, "…")
	_, rest, found := strings.Cut(line, first)
	return found && strings.Contains(rest, second)
}
