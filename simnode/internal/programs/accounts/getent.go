package accounts

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"shevek/simnode/internal/machine"
	"shevek/simnode/internal/programs/progutil"
	"shevek/simnode/internal/simutil"
)

func runGetent(_ context.Context, p machine.Process, o progutil.Options) int {
	const statusMissing = 2
	database, keys := o.Verb()
	var lookUp func(p machine.Process, database, key string) string
	switch {
	case o.Has('s') && o.Value('s') != "files":
		return p.NotModelled()
	case simutil.OneOf(database, "passwd group shadow") && len(keys) == 0:
		text, _ := p.Input("/etc/" + database) // nothing, to one who may not read it
		return p.Print(text)
	case simutil.OneOf(database, "passwd group shadow"):
		lookUp = lookUpAccount
	case simutil.OneOf(database, "hosts ahosts ahostsv4") && len(keys) > 0:
		lookUp = lookUpHost
	case database == "hosts" || database == "ahosts":
		return p.Print(simutil.JoinLines(simutil.Collect(progutil.Entries(p, "/etc/hosts"), hostLine)))
	case database == "services" && len(keys) > 0:
		lookUp = lookUpService
	case database == "services":
		p.Doubt(fewServices)
		return p.Print(simutil.JoinLines(simutil.Collect(progutil.Entries(p, "/etc/services"), serviceLine)))
	case simutil.OneOf(database, "ahostsv4 ahostsv6 aliases ethers gshadow initgroups netgroup networks protocols rpc"):
		return p.NotModelled()
	default:
		return p.Complain(1, "Unknown database: %s", database)
	}
	status := 0
	for _, key := range keys {
		if found := lookUp(p, database, key); found != "" {
			p.Println(found)
		} else {
			status = statusMissing
		}
	}
	return status
}

func lookUpAccount(p machine.Process, database, key string) string {
	text, _ := p.Input("/etc/" + database)
	for _, line := range simutil.SplitLines(text) {
		if row := append(strings.Split(line, ":"), "", ""); row[0] == key || row[2] == key && database != "shadow" {
			return line
		}
	}
	return ""
}

func hostLine(entry []string) string {
	return fmt.Sprintf("%-15s %s", entry[0], strings.Join(entry[1:], " "))
}

func lookUpHost(p machine.Process, database, key string) string {
	entry := progutil.LookUpHost(p, key)
	switch {
	case entry == nil || database == "ahostsv4" && strings.Contains(entry[0], ":"):
		return ""
	case database == "hosts":
		return hostLine(entry)
	}
	return fmt.Sprintf("%-15s STREAM %s\n%-15[1]s DGRAM  \n%-15[1]s RAW    ", entry[0], entry[1])
}

const fewServices = "only the commonest entries of /etc/services are modelled"

func serviceLine(entry []string) string {
	return fmt.Sprintf("%-21s %s", entry[0], strings.Join(entry[1:], " "))
}

func lookUpService(p machine.Process, _, key string) string {
	name, protocol, _ := strings.Cut(key, "/")
	for _, entry := range progutil.Entries(p, "/etc/services") {
		if (slices.Contains(entry, name) || strings.HasPrefix(entry[1], name+"/")) && strings.HasSuffix(entry[1], protocol) {
			return serviceLine(entry)
		}
	}
	p.Doubt(fewServices)
	return ""
}
