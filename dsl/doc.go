// Package dsl reads verify's HCL into a validated [Config].
//
// Start at [Read], which finds the files, and [Load], which decodes them. Each
// block has a file that holds its type, its description and its decoder. The
// description is a table with a row for each attribute (see field.go), and
// [ConfigFile] gives all of them to the editor and to the manual. A decoder
// reports a mistake and carries on, and what depends on a mistake is unknown
// and reported no further, so one [Error] holds each mistake once.
//
// A file is parsed in sections (syntax.go), which a [ParseCache] keeps between
// loads. So nothing may change a parsed tree: expression.go works on copies.
//
// A use block applies a module to a folder: see use.go. A built-in module is a
// [Stack], whose detector supplies its variables.
//
// The package runs nothing and opens no file of its own accord. It leaves the
// meaning of a stage to pipeline, and that of a profile to agentcmds.
package dsl
