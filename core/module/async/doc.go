// Package async runs a module call as a job that outlives its connection, and reads its state.
package async
