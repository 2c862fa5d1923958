package transport

import (
	"slices"
	"strings"

	"shevek/core/transport/sshconfig"
)

// Every OpenSSH option is in one of these lists, or else needs OpenSSH's own client.
const (
	// Our client does what these say.
	honouredOptions = "addressfamily batchmode bindaddress casignaturealgorithms certificatefile ciphers connectionattempts " +
		"connecttimeout controlmaster controlpath controlpersist forwardagent globalknownhostsfile gssapiauthentication " +
		"gssapidelegatecredentials hashknownhosts " +
		"hostkeyalgorithms hostkeyalias hostname identitiesonly identityagent identityfile ignoreunknown kbdinteractiveauthentication " +
		"kexalgorithms macs numberofpasswordprompts passwordauthentication port preferredauthentications proxycommand proxyjump " +
		"pubkeyacceptedalgorithms pubkeyauthentication requiredrsasize sendenv serveralivecountmax serveraliveinterval setenv " +
		"stricthostkeychecking tag tcpkeepalive usekeychain user userknownhostsfile"

	// These tune OpenSSH's own process, or what a person at its terminal sees.
	mootOptions = "addkeystoagent compression enableescapecommandline escapechar fingerprinthash ipqos " +
		"loglevel logverbose obscurekeystroketiming requesttty syslogfacility updatehostkeys visualhostkey warnweakcrypto"

	// These refine a feature that only OpenSSH's client has, and do nothing unless it is used.
	dependentOptions = "canonicaldomains canonicalizefallbacklocal canonicalizemaxdots canonicalizepermittedcnames clearallforwardings " +
		"enablesshkeysign exitonforwardfailure forwardx11timeout forwardx11trusted gatewayports gssapiclientidentity gssapikexalgorithms " +
		"gssapirenewalforcesrekey gssapiserveridentity gssapitrustdns hostbasedacceptedalgorithms localcommand permitremoteopen " +
		"securitykeyprovider streamlocalbindmask streamlocalbindunlink tunneldevice xauthlocation"

	// OpenSSH itself no longer acts on these.
	retiredOptions = "cipher compressionlevel protocol rhostsrsaauthentication rsaauthentication useprivilegedport useroaming"

	// These turn on a feature that only OpenSSH's client has, unless they are no or none.
	switchOptions = "canonicalizehostname channeltimeout checkhostip forkafterauthentication forwardx11 gssapikeyexchange " +
		"hostbasedauthentication knownhostscommand nohostauthenticationforlocalhost permitlocalcommand pkcs11provider proxyusefdpass " +
		"remotecommand revokedhostkeys stdinnull tunnel verifyhostkeydns"
)

func listed(list, name string) bool {
	for word := range strings.FieldsSeq(list) {
		if word == name {
			return true
		}
	}
	return false
}

func isOff(text string) bool { return listed("no none false off", strings.ToLower(text)) }

// beyondUs returns the first thing in c that needs OpenSSH's own client, or "".
func beyondUs(c *sshconfig.Config, hasDisplay bool) string {
	if len(c.Unread) > 0 {
		return c.Unread[0]
	}
	ignored := strings.Split(strings.ToLower(c.Word("ignoreunknown", "")), ",")
	for _, l := range c.Winners() {
		switch {
		case slices.ContainsFunc([]string{honouredOptions, mootOptions, dependentOptions, retiredOptions}, func(list string) bool { return listed(list, l.Key) }):
		case listed(switchOptions, l.Key) && isOff(l.Words[0]), l.Key == "forwardx11" && !hasDisplay:
		case !listed(switchOptions, l.Key) && sshconfig.MatchAny(ignored, l.Key) && !strings.HasSuffix(l.Key, "forward"):
		default:
			return "the option " + l.Name + " (" + l.Where + ")"
		}
	}
	return ""
}
