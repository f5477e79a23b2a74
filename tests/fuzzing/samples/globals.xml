<instance format="XCSP3" type="COP">
<variables>
<array id="x" size="[2][3]"> 0..3 </array>
<array id="s" size="[3]"><domain for="s[0]"> 1 2 </domain><domain for="others"> 0..2 </domain></array>
<var id="y"> -2..9 12 </var><var id="z" as="y"/>
</variables>
<constraints>
<allDifferent><list> x[0][] </list><except> 0 </except></allDifferent>
<sum><list> x[][1] y </list><coeffs> 1 2 -1 </coeffs><condition> (in,0..4) </condition></sum>
<count><list> s[] </list><values> 1 </values><condition> (le,z) </condition></count>
<cardinality><list> x[1][] </list><values closed="false"> 0 1 </values><occurs> 0..1 y </occurs></cardinality>
<element><list startIndex="0"> s[] </list><index> x[0][0] </index><value> y </value></element>
<maximum><list> s[0..1] </list><condition> (eq,z) </condition></maximum>
<cumulative><origins> s[] </origins><lengths> 1x3 </lengths><heights> 1 2 1 </heights><condition> (le,3) </condition></cumulative>
<noOverlap><origins> (s[0],y)(s[1],z) </origins><lengths> (1,2)(2,1) </lengths></noOverlap>
<circuit> s[] </circuit>
<channel><list> s[] </list><list> x[1][] </list></channel>
<lex><matrix> x[][] </matrix><operator> le </operator></lex>
</constraints>
<objectives><minimize type="sum"><list> y z </list><coeffs> 2 1 </coeffs></minimize></objectives>
</instance>
