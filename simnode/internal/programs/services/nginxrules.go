package services

// nginxRule is what is known of one of nginx's directives.
type nginxRule struct {
	within string // all the blocks that may hold it
	args   string // a pattern for some of the arguments that it takes; others are doubted
	opens  bool   // it has a block
	once   bool   // a block may have only one
}

// nginxVariables are some of those that need no definition.
const nginxVariables = `args body_bytes_sent document_root host hostname is_args proxy_add_x_forwarded_for query_string remote_addr remote_user
	request request_method request_time request_uri scheme server_name server_port status time_local uri`

func nginxRuleFor(name, block string) (_ nginxRule, known bool) {
	const (
		web    = "http server location"
		number = `[1-9]\d{0,5}`
		size   = `\d{1,6}[kKmM]?`
		port   = `(?:[1-9]\d{0,3}|[1-5]\d{4})`
		local  = `(?:127\.0\.0\.1|localhost):` + port
		word   = `(?:[^\s"'\\]+|"(?:[^"\\]|\\.)*"|'[^'\\]*')`
		file   = `/[\w./-]+`
		host   = `(?:_|(?:\*\.)?[\w-]+(?:\.[\w-]+)*)`
	)
	if name == "server" && block == "upstream" {
		return nginxRule{within: block, args: local}, true
	}
	switch name {
	case "events", "http":
		return nginxRule{within: "main", opens: true, once: true}, true
	case "server":
		return nginxRule{within: "http", opens: true}, true
	case "types":
		return nginxRule{within: web, opens: true}, true
	case "location":
		return nginxRule{within: "server location", args: map[string]string{"server": `(?:= )?/[\w./-]*`, "location": `\b\B`}[block], opens: true, once: true}, true
	case "upstream": // whether it has a server is not checked
		return nginxRule{within: "http", args: `\b\B`, opens: true}, true
	case "user":
		return nginxRule{within: "main", args: `[\w-]+(?: [\w-]+)?`, once: true}, true
	case "worker_processes":
		return nginxRule{within: "main", args: `auto|[1-9]\d{0,2}`, once: true}, true
	case "worker_cpu_affinity":
		return nginxRule{within: "main", args: `auto`, once: true}, true
	case "worker_rlimit_nofile":
		return nginxRule{within: "main", args: number, once: true}, true
	case "pid":
		return nginxRule{within: "main", args: file, once: true}, true
	case "worker_connections":
		return nginxRule{within: "events", args: `[1-9]\d{1,5}`, once: true}, true
	case "multi_accept":
		return nginxRule{within: "events", args: `on|off`, once: true}, true
	case "error_log":
		return nginxRule{within: "main " + web, args: file + `(?: (?:debug|info|notice|warn|error|crit))?`}, true
	case "access_log":
		return nginxRule{within: web, args: `off|` + file + `(?: combined)?`}, true
	case "sendfile", "tcp_nopush", "tcp_nodelay", "gzip", "gzip_vary", "server_tokens", "autoindex":
		return nginxRule{within: web, args: `on|off`, once: true}, true
	case "ssl_prefer_server_ciphers":
		return nginxRule{within: "http server", args: `on|off`, once: true}, true
	case "ssl_protocols":
		return nginxRule{within: "http server", args: `TLSv1\.[23](?: TLSv1\.[23])?`}, true
	case "keepalive_timeout":
		return nginxRule{within: web, args: `\d{1,5}s?`, once: true}, true
	case "client_max_body_size":
		return nginxRule{within: web, args: size, once: true}, true
	case "types_hash_max_size":
		return nginxRule{within: web, args: `1024|2048|4096`, once: true}, true
	case "default_type", "root":
		return nginxRule{within: web, args: `[\w./+-]+`, once: true}, true
	case "index":
		return nginxRule{within: web, args: `[\w.-]+(?: [\w.-]+)*`}, true
	case "listen": // a default_server may meet that of the package's own site, which is not modelled
		return nginxRule{within: "server", args: `(?:127\.0\.0\.1:)?` + port, once: true}, true
	case "server_name":
		return nginxRule{within: "server", args: host + `(?: ` + host + `)*`}, true
	case "return":
		return nginxRule{within: "server location", args: `[2-5]\d\d(?: ` + word + `)?`}, true
	case "try_files":
		return nginxRule{within: "server location", args: `(?:[\w$./-]+ )+(?:=[45]\d\d|/[\w$?./-]*)`, once: true}, true
	case "add_header", "proxy_set_header":
		return nginxRule{within: web, args: `[\w-]+ ` + word}, true
	case "proxy_pass":
		return nginxRule{within: "location", args: `http://` + local + `/?`, once: true}, true
	}
	return nginxRule{}, false
}
