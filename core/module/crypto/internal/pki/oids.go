package pki

import (
	"encoding/asn1"
	"strings"
)

// knownOIDs has a line for each object: its number, the name that is shown, and its other names.
const knownOIDs = `2.5.4.3,commonName,CN
2.5.4.4,surname,SN
2.5.4.5,serialNumber
2.5.4.6,countryName,C
2.5.4.7,localityName,L
2.5.4.8,stateOrProvinceName,ST
2.5.4.9,streetAddress,street
2.5.4.10,organizationName,O
2.5.4.11,organizationalUnitName,OU
2.5.4.12,title
2.5.4.13,description
2.5.4.15,businessCategory
2.5.4.16,postalAddress
2.5.4.17,postalCode
2.5.4.18,postOfficeBox
2.5.4.20,telephoneNumber
2.5.4.41,name
2.5.4.42,givenName,GN
2.5.4.43,initials
2.5.4.44,generationQualifier
2.5.4.46,dnQualifier
2.5.4.65,pseudonym
2.5.4.72,role
2.5.4.97,organizationIdentifier
0.9.2342.19200300.100.1.1,userId,UID,userID
0.9.2342.19200300.100.1.25,domainComponent,DC
1.2.840.113549.1.9.1,emailAddress
1.2.840.113549.1.9.2,unstructuredName
1.2.840.113549.1.9.8,unstructuredAddress
1.3.6.1.4.1.311.60.2.1.1,jurisdictionLocalityName,jurisdictionL
1.3.6.1.4.1.311.60.2.1.2,jurisdictionStateOrProvinceName,jurisdictionST
1.3.6.1.4.1.311.60.2.1.3,jurisdictionCountryName,jurisdictionC
2.5.29.37.0,Any Extended Key Usage,anyExtendedKeyUsage
1.3.6.1.5.5.7.3.1,TLS Web Server Authentication,serverAuth
1.3.6.1.5.5.7.3.2,TLS Web Client Authentication,clientAuth
1.3.6.1.5.5.7.3.3,Code Signing,codeSigning
1.3.6.1.5.5.7.3.4,E-mail Protection,emailProtection
1.3.6.1.5.5.7.3.5,IPSec End System,ipsecEndSystem
1.3.6.1.5.5.7.3.6,IPSec Tunnel,ipsecTunnel
1.3.6.1.5.5.7.3.7,IPSec User,ipsecUser
1.3.6.1.5.5.7.3.8,Time Stamping,timeStamping
1.3.6.1.5.5.7.3.9,OCSP Signing,OCSPSigning
1.3.6.1.5.5.7.3.10,dvcs,DVCS
1.3.6.1.5.5.7.3.17,ipsec Internet Key Exchange,ipsecIKE
1.3.6.1.5.5.7.3.21,SSH Client,secureShellClient
1.3.6.1.5.5.7.3.22,SSH Server,secureShellServer
1.3.6.1.5.2.3.4,PKINIT Client Auth,pkInitClientAuth
1.3.6.1.5.2.3.5,Signing KDC Response,pkInitKDC
1.3.6.1.4.1.311.2.1.21,Microsoft Individual Code Signing,msCodeInd
1.3.6.1.4.1.311.2.1.22,Microsoft Commercial Code Signing,msCodeCom
1.3.6.1.4.1.311.10.3.1,Microsoft Trust List Signing,msCTLSign
1.3.6.1.4.1.311.10.3.3,Microsoft Server Gated Crypto,msSGC
1.3.6.1.4.1.311.10.3.4,Microsoft Encrypted File System,msEFS
1.3.6.1.4.1.311.20.2.2,Microsoft Smartcardlogin,msSmartcardLogin
2.16.840.1.113730.4.1,Netscape Server Gated Crypto,nsSGC
1.2.840.113549.1.1.4,md5WithRSAEncryption
1.2.840.113549.1.1.5,sha1WithRSAEncryption
1.2.840.113549.1.1.10,rsassaPss
1.2.840.113549.1.1.11,sha256WithRSAEncryption
1.2.840.113549.1.1.12,sha384WithRSAEncryption
1.2.840.113549.1.1.13,sha512WithRSAEncryption
1.2.840.113549.1.1.14,sha224WithRSAEncryption
1.2.840.10045.4.1,ecdsa-with-SHA1
1.2.840.10045.4.3.1,ecdsa-with-SHA224
1.2.840.10045.4.3.2,ecdsa-with-SHA256
1.2.840.10045.4.3.3,ecdsa-with-SHA384
1.2.840.10045.4.3.4,ecdsa-with-SHA512
1.3.101.112,ED25519
1.3.101.113,ED448`

// namesOf returns the line of knownOIDs that has a name or a number, or nil.
func namesOf(name string) []string {
	for line := range strings.SplitSeq(knownOIDs, "\n") {
		if strings.Contains(","+line+",", ","+name+",") {
			return strings.Split(line, ",")
		}
	}
	return nil
}

// findOID reads a name or dotted numbers.
func findOID(name string) (asn1.ObjectIdentifier, error) {
	if names := namesOf(name); names != nil {
		return parseOID(names[0]), nil
	}
	if oid := parseOID(name); oid != nil {
		return oid, nil
	}
	return nil, LackError(`Cannot find OID for "` + name + `"`)
}

// oidName returns the long name of an object, or its numbers.
func oidName(oid asn1.ObjectIdentifier) string {
	if names := namesOf(oid.String()); names != nil {
		return names[1]
	}
	return oid.String()
}

// shortName is oidName for a distinguished name in text.
func shortName(oid asn1.ObjectIdentifier) string {
	if names := namesOf(oid.String()); len(names) > 2 {
		return names[2]
	}
	return oidName(oid)
}
