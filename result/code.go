package result

// Code says why a command did not succeed.
type Code string

// The codes.
const (
	CodeCommandRejected     Code = "COMMAND_REJECTED"
	CodeArgumentRejected    Code = "ARGUMENT_REJECTED"
	CodeWorkdirRejected     Code = "WORKDIR_REJECTED"
	CodeApprovalRequired    Code = "APPROVAL_REQUIRED"
	CodeExecutableNotFound  Code = "EXECUTABLE_NOT_FOUND"
	CodeSandboxUnavailable  Code = "SANDBOX_UNAVAILABLE"
	CodeTimeout             Code = "TIMEOUT"
	CodeOutputLimitExceeded Code = "OUTPUT_LIMIT_EXCEEDED"
	CodeResourceExceeded    Code = "RESOURCE_EXCEEDED"
	CodeExitNonzero         Code = "EXIT_NONZERO"
	CodeProblemsReported    Code = "PROBLEMS_REPORTED"
	CodeWorkspaceMutated    Code = "WORKSPACE_MUTATED"
	CodeCancelled           Code = "CANCELLED"
	// CodeInputsChanged means that someone edited the command's files while it ran.
	CodeInputsChanged Code = "INPUTS_CHANGED"
	// CodeSecretUnavailable means that the caller lacks a secret that the command names.
	CodeSecretUnavailable Code = "SECRET_UNAVAILABLE"
	// CodeRegistryUnreachable means that a download failed for want of a network or a server.
	CodeRegistryUnreachable Code = "REGISTRY_UNREACHABLE"
	// CodeNetworkNeeded means that a check of the presets failed only because it has no network.
	CodeNetworkNeeded Code = "NETWORK_NEEDED"
	// CodeToolchainTooOld means that the project asks for a newer compiler or runtime than this machine has.
	CodeToolchainTooOld Code = "TOOLCHAIN_TOO_OLD"
	// CodeTestsNotRun means that the project has tests which no stage runs.
	CodeTestsNotRun Code = "TESTS_NOT_RUN"
	// CodeInternalError means that verify's own work failed, as on a full disk.
	CodeInternalError Code = "INTERNAL_ERROR"
)

// Refused reports whether the code answers a request that never ran.
func (c Code) Refused() bool {
	switch c {
	case CodeCommandRejected, CodeArgumentRejected, CodeWorkdirRejected, CodeApprovalRequired:
		return true
	}
	return false
}

// Unverified reports whether the code says nothing about the project's code,
// so that editing it will not help.
func (c Code) Unverified() bool {
	switch c {
	case CodeExecutableNotFound, CodeSandboxUnavailable, CodeSecretUnavailable, CodeInputsChanged, CodeInternalError,
		CodeRegistryUnreachable, CodeNetworkNeeded, CodeToolchainTooOld, CodeTestsNotRun:
		return true
	}
	return false
}
