// Package trace reads job traces and lists of nodes. It also generates a trace.
//
// # How a file is read
//
// A file is decompressed and decoded as a stream, and its first 64 KiB choose a
// format (formats.go). Each format has a file of its own, which walks the text by
// lines, by SLS's objects, or by JSON records. Package dump reads a ResourceManager's
// answers. Only the jobs are kept, so memory does not grow with the file's other content.
//
// The formats say different amounts. SLS and Rumen list each task. SWF and
// Slurm's sacct give a number of processors and a run time. The ResourceManager's
// /apps answer and its log give only an application's totals, from which
// totals.go makes containers.
//
// # The invariant
//
// Nothing is lost in silence. Each row that describes a job becomes a [Job], or
// is counted in [Trace.Skipped] with a reason, or stops the reading with an error
// that names the file, the line and the cause. Whatever a reader assumes, or
// passes over although it could change a schedule, is in [Trace.Notes].
package trace
