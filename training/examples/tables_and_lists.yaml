# Invented sources and claims, written and labelled by a language model.
- title: Notewell > Pricing
  question: Which plan has SSO?
  source: |
    | Plan | Price per user/month | Storage | Version history | SSO |
    |---|---|---|---|---|
    | Free | $0 | 2 GB | 7 days | No |
    | Team | $8 | 100 GB | 90 days | No |
    | Business | $15 | 1 TB | Unlimited | Yes |
  supports:
    - "Single sign-on is only offered on Notewell's Business plan, at $15 per user each month."
    - "Team gives you 100 GB of storage and about three months of version history."
    - "Moving from Team to Business adds $7 per user per month."
  refutes:
    - "Both paid plans include SSO."
    - "The Free plan keeps 90 days of version history."
  neither:
    - "Business costs $15 per user and includes priority support."
    - "You can save 20% by paying annually."
- source: |
    | Model | Screen | Weight | Battery life | Ports |
    |---|---|---|---|---|
    | Aven 13 | 13.3 in | 1.1 kg | 18 h | 2 USB-C |
    | Aven 15 | 15.6 in | 1.7 kg | 14 h | 2 USB-C, HDMI |
    | Aven 17 | 17.0 in | 2.4 kg | 9 h | 3 USB-C, HDMI, Ethernet |
  supports:
    - "The Aven 13 is the lightest and also lasts longest on a charge."
    - "If you need a built-in Ethernet port, the Aven 17 is the one to pick."
    - "The bigger the screen, the shorter the battery life in this range."
  refutes:
    - "The Aven 15 weighs 1.7 kg and runs for 18 hours."
  neither:
    - "The Aven 15 has a 15.6-inch OLED screen."
    - "The Aven 17 is the most expensive of the three."
  answers:
    - ["Does the Aven 13 have HDMI?", "No.", supports]
    - ["How much does the Aven 17 weigh?", "1.7 kg.", refutes]
- title: Isle of Marra ferry > Summer timetable
  source: |
    | Leaves Portlow | Arrives Marra | Days | Vehicles |
    |---|---|---|---|
    | 07:15 | 08:05 | Mon–Fri | Yes |
    | 11:30 | 12:20 | Daily | Yes |
    | 18:45 | 19:15 | Fri–Sun | No |

    Check-in closes 20 minutes before departure.
  supports:
    - "On Saturdays, the first boat from Portlow to Marra is at 11:30."
    - "The evening sailing is the quickest, at half an hour, but it doesn't carry cars."
    - "For the 07:15, you need to check in by 06:55."
  refutes:
    - "The 07:15 runs every day of the week."
    - "You can take a car on any sailing."
  neither:
    - "The 18:45 is a catamaran that carries no vehicles."
    - "The last ferry back from Marra leaves at 20:00."
- question: Does plugin 3.x work with Core 7?
  source: |
    | Plugin | Core 6 | Core 7 | Core 8 | Status |
    |---|---|---|---|---|
    | 2.x | ✓ | ✓ | ✗ | End of life |
    | 3.x | ✗ | ✓ | ✓ | Security fixes only |
    | 4.x | ✗ | ✗ | ✓ | Active |
  supports:
    - "Yes, 3.x works with Core 7 as well as Core 8, though it only gets security fixes."
    - "On Core 6, your only choice is 2.x, which has reached end of life."
    - "To run 4.x, you'll need Core 8."
  refutes:
    - "Plugin 4.x is compatible with Core 7."
    - "Plugin 2.x is still actively maintained."
  neither:
    - "Plugin 3.x gets security fixes until next June."
    - "Plugin 4.x will work with Core 9."
- source: |
    Shipping options:
    - **Economy**: 5–8 business days, $3.95, free on orders over $50
    - **Express**: 2–3 business days, $9.95
    - **Overnight**: next business day, $24.00, order by 1 pm

    Express and Overnight cannot be sent to PO boxes. All options include tracking.
  supports:
    - "For a PO box, you'll have to go with Economy."
    - "Express costs about $10 and takes two to three business days."
    - "Spend more than $50 and Economy shipping costs nothing."
  refutes:
    - "Economy parcels aren't tracked."
    - "The cutoff for Overnight is 3 pm."
  neither:
    - "All options include tracking and insurance."
    - "International shipping isn't available."
- title: Kestrel Air > Baggage
  question: Can I check a bag on a Light fare?
  source: |
    | Fare | Cabin bag | Checked bags | Changes |
    |---|---|---|---|
    | Light | 7 kg | None included (€35 each) | Not allowed |
    | Classic | 10 kg | 1 × 23 kg | €40 fee |
    | Flex | 10 kg | 2 × 23 kg | Free |
  supports:
    - "You can, but Kestrel Air charges €35 per bag on Light."
    - "Classic and Flex have the same cabin allowance, while Flex adds a second checked bag."
    - "Light tickets can't be changed."
  refutes:
    - "Changing a Classic ticket costs €35."
  neither:
    - "Flex tickets are fully refundable and free to change."
    - "Overweight bags cost €12 per extra kilo."
  answers:
    - ["What's the Light cabin limit?", "10 kg.", refutes]
    - ["Which fare has free changes?", "Flex.", supports]
- source: |
    | Permission | Viewer | Editor | Admin |
    |---|---|---|---|
    | View reports | Yes | Yes | Yes |
    | Export data | No | Yes | Yes |
    | Edit dashboards | No | Yes | Yes |
    | Invite members | No | No | Yes |
  supports:
    - "Editors can export data and change dashboards, but they can't invite people."
    - "Every role is able to see reports."
    - "To bring in a new member, you'll need an Admin."
  refutes:
    - "Viewers can both see reports and export data."
    - "Editors and Admins have identical permissions."
  neither:
    - "Editors can export data as CSV or PDF."
    - "Only Admins can manage billing."
- question: When is the pool open?
  source: |
    Greyfield Leisure Centre hours:
    - Pool: weekdays 6:30–21:00, weekends 8:00–17:00
    - Gym: every day 6:00–22:00
    - Sauna: Tuesday to Sunday 12:00–20:00, adults only
    - Café: weekdays 9:00–15:00

    The whole centre is closed on public holidays.
  supports:
    - "The pool opens from 6:30 am to 9 pm on weekdays and for shorter hours, 8 am to 5 pm, at weekends."
    - "The sauna is shut on Mondays and isn't open to children."
    - "The gym stays open later than the other facilities listed."
  refutes:
    - "You can swim until 9 pm on Saturdays."
    - "The gym remains open on public holidays."
  neither:
    - "The sauna closes on Mondays for cleaning."
    - "Swimming sessions don't need to be booked."
- title: Stratum Compute > Instance types
  source: |
    | Type | vCPUs | Memory | Local disk | Hourly |
    |---|---|---|---|---|
    | g2.small | 2 | 8 GB | None | $0.06 |
    | c2.large | 16 | 32 GB | None | $0.44 |
    | m2.large | 8 | 64 GB | 400 GB | $0.52 |
  supports:
    - "The m2.large has twice the memory of the c2.large but half as many vCPUs."
    - "Stratum's cheapest listed type is g2.small, at six cents an hour."
    - "Of the three, only m2.large has a local disk."
  refutes:
    - "The c2.large costs more per hour than the m2.large."
    - "The c2.large comes with 16 GB of memory."
  neither:
    - "The m2.large includes a 400 GB NVMe disk."
    - "All three types are available in every region."
- source: |
    Day 1 programme

    | Time | Session | Speaker | Room |
    |---|---|---|---|
    | 09:00 | Opening keynote | Hana Belcourt | Main Hall |
    | 10:30 | Testing at scale | Idris Malk | Room A |
    | 10:30 | Accessible forms | Petra Sunde | Room B |
    | 14:00 | Profiling workshop | Idris Malk | Lab |
  supports:
    - "Idris Malk presents twice, in Room A in the morning and in the Lab in the afternoon."
    - "The testing and accessibility talks start at the same time."
    - "Hana Belcourt opens the day in the Main Hall at nine."
  refutes:
    - "Petra Sunde's talk takes place in Room A."
  neither:
    - "The two-hour profiling workshop starts at 14:00."
    - "Lunch is served at 12:30."
  answers:
    - ["Who gives the keynote?", "Petra Sunde.", refutes]
    - ["Is there a workshop in the afternoon?", "Yes.", supports]
- title: Brisa 400 air purifier > Specifications
  question: How loud is it?
  source: |
    - Room size: up to 45 m²
    - Noise: 22 dB (sleep) to 54 dB (turbo)
    - Power: 38 W maximum, 0.8 W standby
    - Filter life: 12 months (HEPA), 6 months (carbon)
    - Weight: 5.9 kg
    - Connectivity: 2.4 GHz Wi-Fi only
  supports:
    - "The Brisa 400 ranges from 22 dB in sleep mode to 54 dB on turbo."
    - "You'll replace the carbon filter twice as often as the HEPA one."
    - "It weighs about 6 kg and can't join 5 GHz networks."
  refutes:
    - "The HEPA filter lasts six months."
    - "It's rated for rooms of up to 54 m²."
  neither:
    - "The Brisa 600 covers rooms of up to 70 m²."
    - "It draws at most 38 W thanks to a brushless motor."
- source: |
    | Term | Rate (AER) | Minimum deposit | Early withdrawal |
    |---|---|---|---|
    | Easy access | 2.10% | £1 | Any time |
    | 1 year | 4.35% | £1,000 | 90 days' interest penalty |
    | 3 years | 3.90% | £5,000 | Not permitted |
  supports:
    - "The one-year account pays the most, at 4.35%, and needs at least £1,000."
    - "With £500, easy access is the only one you could open."
    - "Money in the three-year account is locked in until the term ends."
  refutes:
    - "The longest term earns the highest rate."
    - "You can leave the one-year account early without a penalty."
  neither:
    - "Easy access pays 2.10%, credited monthly."
    - "There's no maximum deposit."
- question: What do I need to apply for a parking permit?
  source: |
    To apply for a resident permit:
    1. Create an account on the council portal.
    2. Upload proof of address dated within three months.
    3. Upload the vehicle registration.
    4. Pay the fee: £60 for the first car, £110 for the second.
    5. Wait up to ten working days for approval.
  supports:
    - "You'll need a portal account, recent proof of address and your vehicle registration."
    - "Permits for two cars come to £170 in total."
    - "Payment comes before approval, which can take ten working days."
  refutes:
    - "A six-month-old proof of address is acceptable."
    - "The second car is cheaper than the first."
  neither:
    - "You'll need to upload proof of address, your registration and an insurance certificate."
    - "The permit is valid for a year."
- title: Trailhead Outfitters > Jacket size guide
  source: |
    | Size | Chest (cm) | Waist (cm) | Sleeve (cm) |
    |---|---|---|---|
    | S | 88–94 | 74–80 | 82 |
    | M | 95–102 | 81–88 | 85 |
    | L | 103–110 | 89–96 | 88 |

    Between sizes? Choose the larger.
  supports:
    - "With a 100 cm chest, you'd take a medium."
    - "Sleeves get 3 cm longer with each size."
    - "Trailhead suggests sizing up if you fall between two sizes."
  refutes:
    - "A large is meant for waists of 81 to 88 cm."
  neither:
    - "Size up if you're between sizes, as the jackets run small."
    - "An XL fits chests of 111 to 118 cm."
  answers:
    - ["What's the sleeve length for S?", "82 cm.", supports]
    - ["Which size fits a 105 cm chest?", "M.", refutes]
- source: |
    | Severity | Example | First response | Coverage |
    |---|---|---|---|
    | P1 | Production down | 30 minutes | 24/7 |
    | P2 | Major feature impaired | 4 hours | 24/7 |
    | P3 | Minor bug | 2 business days | Business hours |
  supports:
    - "A production outage counts as P1 and gets a first response in half an hour, at any time of day."
    - "The top two severities are covered around the clock."
    - "For a minor bug, expect to hear back within two business days."
  refutes:
    - "P2 issues are only handled during business hours."
    - "The first response for P1 is four hours."
  neither:
    - "P1 issues are resolved within two hours."
    - "P1 issues get a first response by phone in 30 minutes."
- question: Which soup is vegan?
  source: |
    | Soup | Calories | Protein | Vegan | Allergens |
    |---|---|---|---|---|
    | Red lentil | 290 | 16 g | Yes | Celery |
    | Chicken noodle | 340 | 24 g | No | Wheat, egg |
    | Creamy mushroom | 410 | 8 g | No | Milk |
  supports:
    - "The red lentil is the only vegan soup, and it's also the lowest in calories."
    - "For the most protein, go for the chicken noodle, with 24 g."
    - "Avoid the mushroom soup if you have a milk allergy."
  refutes:
    - "The red lentil soup is free of allergens."
    - "The mushroom soup has fewer calories than the chicken noodle."
  neither:
    - "The vegan lentil soup is made with organic lentils."
    - "The chicken noodle has the most sodium."
- title: Dunmere Council > Bin collections
  source: |
    - General waste (black bin): every other Tuesday
    - Recycling (blue bin): every Tuesday
    - Garden waste (green bin): every other Friday, March to November, £45 a year
    - Glass: not collected; use a bottle bank

    Put bins out by 7 am.
  supports:
    - "In Dunmere, recycling is collected weekly and general waste fortnightly, both on Tuesdays."
    - "Garden waste is a paid service that doesn't run in January."
    - "You'll need to take glass to a bottle bank yourself."
  refutes:
    - "Garden waste goes in the blue bin."
    - "Garden waste is collected all year round."
  neither:
    - "Put bins out by 7 am with the lids closed."
    - "Collections move back a day after bank holidays."
- source: |
    | Feature | Web | Android | iOS |
    |---|---|---|---|
    | Offline mode | No | Yes | Yes |
    | Bulk editing | Yes | No | No |
    | Widgets | No | Yes | Beta |
    | Dark theme | Yes | Yes | Yes |
  supports:
    - "Both mobile apps work offline, but the web version doesn't."
    - "To edit in bulk, you have to use the web app."
    - "Widgets are still in beta on iOS."
  refutes:
    - "The dark theme is exclusive to mobile."
  neither:
    - "Bulk editing is coming to Android soon."
    - "The Windows app has no offline mode."
  answers:
    - ["Does Android have widgets?", "No.", refutes]
    - ["Can I bulk edit on iOS?", "No.", supports]
- question: Since I'm a student, how much is a ticket?
  source: |
    Harrowgate Glass Museum admission

    | Visitor | Online | At the door |
    |---|---|---|
    | Adult | €14 | €17 |
    | Student (with ID) | €8 | €10 |
    | Child under 12 | Free | Free |
    | Family (2 adults, 2 teens) | €36 | €42 |
  supports:
    - "With student ID, you'll pay €8 online or €10 at the door."
    - "Adults save €3 by booking online."
    - "A ten-year-old gets in for nothing."
  refutes:
    - "A family ticket is €36 at the door."
    - "Tickets cost the same however you buy them."
  neither:
    - "The €8 student ticket includes an audio guide."
    - "Seniors pay €8 online."
- title: Ardent 250 scooter > Maintenance schedule
  source: |
    | Item | Inspect every | Replace every |
    |---|---|---|
    | Engine oil | 1,000 km | 4,000 km |
    | Air filter | 4,000 km | 12,000 km |
    | Drive belt | 8,000 km | 20,000 km |
    | Brake fluid | 6 months | 2 years |
  supports:
    - "On the Ardent 250, check the oil every 1,000 km and change it every 4,000."
    - "Brake fluid is serviced by time rather than distance."
    - "The drive belt lasts longer between replacements than the air filter."
  refutes:
    - "The air filter is due for replacement every 4,000 km."
    - "Brake fluid is scheduled to be changed twice a year."
  neither:
    - "Change the oil every 4,000 km using 10W-40."
    - "The spark plug should be replaced every 12,000 km."
- source: |
    Cancellation charges, by notice given:
    - 60 days or more: deposit only
    - 30 to 59 days: 40% of the tour price
    - 8 to 29 days: 75%
    - 7 days or fewer: 100%

    Cancellations must be made in writing. Transferring the booking to another person costs $50.
  supports:
    - "If you cancel 45 days ahead, you'll be charged 40% of the price."
    - "Cancelling in the final week means paying the full price."
    - "A phone call isn't enough, as you have to cancel in writing."
  refutes:
    - "Cancelling two weeks ahead costs 40% of the price."
    - "You can pass the booking to a friend for free."
  neither:
    - "With 60 days' notice, you lose only the $200 deposit."
    - "Charges aren't waived for illness."
- question: Which model has the longest context?
  source: |
    | Model | Context | Input $/1M tokens | Output $/1M tokens | Images |
    |---|---|---|---|---|
    | Wren Mini | 32k | 0.10 | 0.40 | No |
    | Wren Base | 256k | 0.80 | 2.40 | Yes |
    | Wren Max | 128k | 4.00 | 12.00 | Yes |
  supports:
    - "Wren Base has the longest context, at 256k, double that of Wren Max."
    - "Output tokens cost more than input tokens on all three."
    - "The cheapest model with image support is Wren Base."
  refutes:
    - "The priciest model also has the largest context window."
  neither:
    - "Wren Mini is the fastest and cheapest of the three."
    - "None of the models handles audio."
  answers:
    - ["Does Wren Mini support images?", "Yes.", refutes]
    - ["What's Wren Max's input price per million?", "$4.", supports]
- title: Northern League > Standings after round 10
  source: |
    | Pos | Team | Won | Drawn | Lost | Points |
    |---|---|---|---|---|---|
    | 1 | Calder Rovers | 7 | 2 | 1 | 23 |
    | 2 | Eastmoor | 6 | 4 | 0 | 22 |
    | 3 | Wexley Town | 5 | 1 | 4 | 16 |
  supports:
    - "After ten rounds, Calder Rovers lead Eastmoor by a single point."
    - "Eastmoor are unbeaten, despite being second."
    - "Wexley Town have won half their matches."
  refutes:
    - "Eastmoor have more wins than Calder Rovers."
    - "Wexley Town have drawn four games."
  neither:
    - "Calder Rovers' only defeat came against Wexley Town."
    - "Defending champions Calder Rovers are top with 23 points."
- source: |
    In the box:
    - Camera body
    - One rechargeable battery
    - USB-C cable
    - Shoulder strap

    Sold separately:
    - Lenses
    - Wall charger
    - Memory card (UHS-II recommended)

    The body has a two-year warranty; the battery is covered for six months.
  supports:
    - "You'll need to buy a lens and a memory card, as neither comes with the camera."
    - "A USB-C cable is supplied, but a wall charger isn't."
    - "The battery's warranty is shorter than the body's."
  refutes:
    - "The camera ships with two batteries."
    - "The shoulder strap has to be bought separately."
  neither:
    - "The box includes a one-metre USB-C cable."
    - "UHS-I cards can't record 4K on this camera."
- question: What's the deductible on Silver?
  source: |
    | | Bronze | Silver | Gold |
    |---|---|---|---|
    | Monthly premium | $240 | $355 | $490 |
    | Deductible | $6,000 | $3,000 | $750 |
    | Doctor visit | $60 | $35 | $15 |
    | Dental | No | No | Yes |
  supports:
    - "Silver's deductible is $3,000, half of Bronze's."
    - "Gold has the highest premium, but it's the only plan with dental and has the cheapest doctor visits."
    - "On Bronze, you pay $240 a month and $60 to see a doctor."
  refutes:
    - "Silver costs $355 a month with a $750 deductible."
  neither:
    - "Gold includes dental and vision cover."
    - "Silver is the most popular plan."
  answers:
    - ["Does Gold cover dental?", "Yes.", supports]
    - ["How much is a doctor visit on Silver?", "$60.", refutes]
    - ["Does Bronze cover prescriptions?", "Yes.", neither]
- title: Inkline editor > Keyboard shortcuts
  source: |
    | Action | Windows | macOS |
    |---|---|---|
    | Command palette | Ctrl+K | Cmd+K |
    | Duplicate line | Ctrl+D | Cmd+D |
    | Rename symbol | F2 | Cmd+R |
    | Toggle sidebar | Ctrl+B | Cmd+B |
  supports:
    - "To rename a symbol in Inkline, press F2 on Windows or Cmd+R on a Mac."
    - "Ctrl+B shows or hides the sidebar on Windows."
    - "Most of these shortcuts simply swap Ctrl for Cmd on macOS."
  refutes:
    - "On a Mac, Cmd+D opens the command palette."
    - "The rename shortcut is the same on both systems."
  neither:
    - "On Linux, Ctrl+K opens the command palette."
    - "All of these shortcuts can be customised."
- source: |
    | Region | Q1 revenue | Q2 revenue | Stores |
    |---|---|---|---|
    | North | $4.2M | $4.9M | 31 |
    | South | $6.1M | $5.6M | 44 |
    | West | $2.0M | $3.0M | 12 |

    Figures are unaudited and exclude online sales.
  supports:
    - "South was the only region to decline in Q2, yet it still brought in the most."
    - "West grew by 50% between the two quarters."
    - "Online sales aren't counted in these numbers."
  refutes:
    - "North's revenue dropped from $4.9M to $4.2M."
    - "These figures have been audited."
  neither:
    - "West reached $3.0M in Q2 thanks to new store openings."
    - "South was the most profitable region."
- question: How is the course graded?
  source: |
    Assessment for GEO 214:
    1. Weekly quizzes: 15% (lowest two dropped)
    2. Field report: 25%, due 14 October
    3. Group presentation: 20%, in week 11
    4. Final exam: 40%, closed book

    Late work loses 5% per day. You must pass the exam to pass the course.
  supports:
    - "The final exam carries the most weight, at 40%, and failing it means failing the course."
    - "Your two worst quiz scores don't count."
    - "A quarter of your grade comes from the field report, due on 14 October."
  refutes:
    - "The presentation is worth more than the field report."
    - "The final is an open-book exam."
  neither:
    - "The presentation, given in groups of four, is worth 20%."
    - "Attendance at lectures is compulsory."
- title: Fernhill Seeds > Sowing guide
  source: |
    | Crop | Sow | Depth | Spacing | Days to harvest |
    |---|---|---|---|---|
    | Radish | Mar–Aug | 1 cm | 3 cm | 28 |
    | Beetroot | Apr–Jul | 2 cm | 10 cm | 60 |
    | Runner bean | May–Jun | 5 cm | 20 cm | 85 |
  supports:
    - "Radishes are the quickest crop, ready in four weeks."
    - "Sow beetroot 2 cm deep and 10 cm apart between April and July."
    - "Runner beans have the shortest sowing window of the three."
  refutes:
    - "Runner beans should be sown 20 cm deep and 5 cm apart."
    - "The guide says to start sowing beetroot in March."
  neither:
    - "Sow runner beans in May or June, in full sun."
    - "Carrots take about 70 days to harvest."
- source: |
    Rewards tiers:
    - **Blue** (0–9 nights a year): member rates, free Wi-Fi
    - **Silver** (10–29 nights): adds late checkout and 20% bonus points
    - **Onyx** (30+ nights): adds free breakfast and lounge access, and raises the bonus to 50%

    Each tier keeps the benefits of those below it.
  supports:
    - "Twelve nights in a year puts you in Silver, with late checkout and a 20% points bonus."
    - "Wi-Fi is free at every tier."
    - "You need at least 30 nights to earn lounge access."
  refutes:
    - "Silver members earn a 50% points bonus."
  neither:
    - "Onyx members get free breakfast for two."
    - "Points don't expire."
  answers:
    - ["Do Onyx members get late checkout?", "No.", refutes]
    - ["Which tier adds free breakfast?", "Onyx.", supports]
