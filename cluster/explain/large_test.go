package explain

import (
	"bufio"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var keep = flag.String("keep", "", "write the large dumps into this folder, and leave them")

// part returns the first object or element of an answer that starts as given.
func part(b *testing.B, text, start string) string {
	_, rest, found := strings.Cut(text, start)
	if !found {
		b.Fatal("no ", start)
	}
	text = start + rest
	if strings.HasPrefix(start, "<") {
		name := strings.FieldsFunc(start, func(c rune) bool { return strings.ContainsRune("<> ", c) })[0]
		return text[:strings.Index(text, "</"+name+">")+len(name)+3]
	}
	for i, depth := 0, 0; i < len(text); i++ {
		depth += map[byte]int{'{': 1, '}': -1}[text[i]]
		if depth == 0 {
			return text[:i+1]
		}
	}
	b.Fatal("no end to ", start)
	return ""
}

// writeLarge repeats the leaf, the node and the application of a state in which ann is at her limit. Every
// application has a user of its own and waits, so that no two findings are the same.
func writeLarge(b *testing.B, folder, format string, s stuck) {
	const queues, nodes, apps = 5_000, 10_000, 50_000
	starts, between := []string{`{"type":"capacitySchedulerLeafQueueInfo","queuePath":"root.a.x"`,
		`{"username":"ann"`, `{"rack"`, `{"id"`}, ","
	if format == "xml" {
		starts, between = []string{"<queue ", "<user>", "<node>", "<app>"}, ""
		starts[0] = regexp.MustCompile(`<queue [^>]*><queuePath>root.a.x`).FindString(s.Answers["scheduler.xml"])
	}
	// The scheduler's total is that of all the nodes, so that the cluster is not full.
	node := s.Flags.Nodes[0]
	for field, each := range map[string]int64{"memory": node.Size.MemoryMB, "vCores": node.Size.VCores} {
		total := regexp.MustCompile(fmt.Sprintf(`(%s(?:":|>))%d\b`, field, int64(node.Count)*each))
		s.Answers["scheduler."+format] = total.ReplaceAllString(
			s.Answers["scheduler."+format], fmt.Sprint("${1}", int64(node.Count+nodes)*each))
	}
	repeat := func(name, start string, count int, vary func(one string, i int) string) {
		text := s.Answers[name+"."+format]
		one := part(b, text, start)
		if name == "apps" && !strings.Contains(one, s.Application) {
			one = part(b, strings.Replace(text, one, "", 1), start)
		}
		before, after, _ := strings.Cut(text, one)
		file, err := os.Create(filepath.Join(folder, name+"."+format))
		if err != nil {
			b.Fatal(err)
		}
		defer file.Close()
		out := bufio.NewWriter(file)
		fmt.Fprint(out, before)
		for i := range count {
			fmt.Fprint(out, vary(one, i), between)
		}
		fmt.Fprint(out, one, after)
		if err := out.Flush(); err != nil {
			b.Fatal(err)
		}
	}
	rename := func(text, old string, format string, i int) string {
		name := fmt.Sprintf(format, i)
		return strings.ReplaceAll(strings.ReplaceAll(text, `"`+old+`"`, `"`+name+`"`), ">"+old+"<", ">"+name+"<")
	}
	repeat("scheduler", starts[0], queues, func(leaf string, i int) string {
		user := part(b, leaf, starts[1])
		if !strings.Contains(user, "ann") {
			user = part(b, strings.Replace(leaf, user, "", 1), starts[1])
		}
		var users []string
		for n := i; n < apps; n += queues {
			users = append(users, rename(user, "ann", "user%d", n))
		}
		return rename(strings.Replace(leaf, user, strings.Join(users, between), 1), "x", "q%d", i)
	})
	repeat("nodes", starts[2], nodes, func(node string, i int) string {
		return strings.ReplaceAll(node, "127.0.0.1", fmt.Sprint("node", i))
	})
	repeat("apps", starts[3], apps, func(app string, i int) string {
		app = rename(rename(app, "ann", "user%d", i), "root.a.x", "root.a.q%d", i%queues)
		return rename(app, s.Application, "application_1_%06d", i)
	})
}

// BenchmarkLargeDump has 5,000 queues, 10,000 nodes and 50,000 applications, each as long as Hadoop 3.5.0 serves it.
func BenchmarkLargeDump(b *testing.B) {
	for _, format := range []string{"json", "xml"} {
		b.Run(format, func(b *testing.B) {
			folder := b.TempDir()
			if *keep != "" {
				folder = filepath.Join(*keep, format)
				if err := os.MkdirAll(folder, 0o755); err != nil {
					b.Fatal(err)
				}
			}
			for _, s := range sampleOfStuck(b) {
				if s.Cause == "user-limit" && s.Answers["apps."+format] != "" && s.Flags.Queue == "root.a.x" {
					writeLarge(b, folder, format, s)
					break
				}
			}
			for b.Loop() {
				report := diagnosed(b, Inquiry{States: []string{folder}})
				if err := report.WriteText(io.Discard); err != nil || len(report.findings) < 50_000 {
					b.Fatal(len(report.findings), " findings: ", err)
				}
			}
		})
	}
}
